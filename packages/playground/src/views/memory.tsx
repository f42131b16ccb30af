import { signal } from "@preact/signals";
import { ELEMENT_TYPE_NAMES } from "@ptxkit/api/values/element-types.ts";
import type { JSX } from "preact";
import { classes, formatCount } from "../format.ts";
import type { MemoryView, Snapshot } from "../protocol.ts";
import { look, viewpoint } from "../state/session.ts";
import { MemoryPicture } from "./memory-picture.tsx";
import { Button, Checkbox, Empty, Select } from "./parts.tsx";

const WIDTHS = ["4", "8", "16", "32", "64", "128", "256", "512"];

const isPicture = signal(false);
const chosenWidth = signal("");

function fittingWidth({ cells, numbers }: MemoryView): number {
  if (isPicture.value) return Math.max(32, 2 ** Math.ceil(Math.log2(Math.sqrt(numbers.length))));
  return cells.some((text) => text.length > 5) ? 8 : 16;
}

function MemoryTable({ memory, width }: { readonly memory: MemoryView; readonly width: number }): JSX.Element {
  const { cells, first, touched, page, pageCount, count } = memory;
  const columns = Array.from({ length: Math.min(width, cells.length) }, (_, column) => column);
  const starts = Array.from({ length: Math.ceil(cells.length / width) }, (_, row) => row * width);
  const cell = (index: number): JSX.Element => {
    const kind = touched.get(first + index);
    const flags = { read: kind === "read", written: kind && kind !== "read", unset: cells[index] === "" };
    return (
      <td key={index} class={classes(flags)} title={`element ${first + index}${flags.unset ? ", never written" : ""}`}>
        {cells[index] || "·"}
      </td>
    );
  };
  return (
    <>
      <table class="grid memory">
        <thead>
          <tr>
            <th scope="row">index</th>
            {columns.map((column) => (
              <th key={column} scope="col">
                +{column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {starts.map((start) => (
            <tr key={start}>
              <th scope="row">{first + start}</th>
              {columns.filter((column) => start + column < cells.length).map((column) => cell(start + column))}
            </tr>
          ))}
        </tbody>
      </table>
      <div class="controls">
        <span class="legend">
          <i class="written" /> just written <i class="read" /> just read <i class="away" /> never written
        </span>
        {pageCount > 1 && (
          <>
            <span class="caption">
              {formatCount(first)} to {formatCount(first + cells.length - 1)} of {formatCount(count)}
            </span>
            <Button isOff={page === 0} onClick={() => look({ page: page - 1 })}>
              Earlier
            </Button>
            <Button isOff={page === pageCount - 1} onClick={() => look({ page: page + 1 })}>
              Later
            </Button>
          </>
        )}
      </div>
    </>
  );
}

export function MemoryPanel({ memory }: Snapshot): JSX.Element {
  if (!memory) return <Empty>This kernel has no buffer and no variable.</Empty>;
  const width = Number(chosenWidth.value) || fittingWidth(memory);
  return (
    <>
      <div class="controls">
        <Select
          label="Variable"
          hidesLabel
          value={memory.variable}
          options={memory.variables.map(({ name, label, space }) => [name, `${label} (${space})`] as const)}
          onChange={(variable) => look({ variable, elementType: undefined, page: 0 })}
        />
        <Select
          label="as"
          value={memory.type}
          options={ELEMENT_TYPE_NAMES}
          onChange={(elementType) => look({ elementType, page: 0 })}
        />
        <Select
          label="Columns"
          value={chosenWidth.value}
          options={[["", "auto"], ...WIDTHS]}
          onChange={(chosen) => (chosenWidth.value = chosen)}
        />
        <div class="choices">
          <Button isPressed={!isPicture.value} onClick={() => (isPicture.value = false)}>
            Table
          </Button>
          <Button isPressed={isPicture.value} onClick={() => (isPicture.value = true)}>
            Picture
          </Button>
        </div>
        {!isPicture.value && (
          <Checkbox label="Hex" checked={viewpoint.value.asHex ?? false} onChange={(asHex) => look({ asHex })} />
        )}
      </div>
      {isPicture.value ? (
        <MemoryPicture memory={memory} width={width} />
      ) : (
        <MemoryTable memory={memory} width={width} />
      )}
    </>
  );
}
