import { lanesOf } from "@ptxkit/backend";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, countOf, formatIndex, hasLane, LANES } from "../format.ts";
import type { RegisterRow, Snapshot } from "../protocol.ts";
import { look, viewpoint } from "../state/session.ts";
import { Checkbox, keepInView } from "./parts.tsx";

interface RowProps {
  readonly row: RegisterRow;
  /** The lanes that have a thread, and those that sat the last step out. */
  readonly lanes: number;
  readonly off: number;
}

function Cells({ row: { base, values, previousValues, unset, written }, lanes, off }: RowProps): JSX.Element {
  const shown = lanesOf(lanes);
  const prefix = base ? `${base}+` : "";
  const isUniform = shown.every((lane) => values[lane] === values[0] && hasLane(written, lane) === hasLane(written, 0));
  // A long value that all lanes share would widen all 32 columns.
  if (isUniform && !hasLane(unset, 0) && (base || values[0].length > 3) && shown.length > 1) {
    return (
      <td colSpan={shown.length} class={classes({ uniform: true, written })}>
        {prefix + values[0]} <small>in every lane</small>
      </td>
    );
  }
  return (
    <>
      {shown.map((lane) => {
        const isWritten = hasLane(written, lane);
        const before = isWritten && previousValues ? `, was ${previousValues[lane]}` : "";
        const isUnset = hasLane(unset, lane);
        return (
          <td
            key={lane}
            class={classes({ written: isWritten, off: hasLane(off, lane), unset: isUnset })}
            title={`lane ${lane}: ${isUnset ? "never written" : prefix + values[lane] + before}`}
          >
            {isUnset ? "·" : values[lane]}
          </td>
        );
      })}
    </>
  );
}

export function RegistersPanel({ registers, registersLeftOut, block, warp, last }: Snapshot): JSX.Element {
  const { lanes } = block.warps[warp];
  const ran = last?.warp === warp ? last : undefined;
  const off = ran ? ~ran.active : 0;
  const table = useRef<HTMLTableElement>(null);
  useLayoutEffect(() => keepInView(table.current?.querySelector(".written"), 56), [registers]);
  return (
    <>
      <div class="controls pinned">
        <span class="caption">
          Block {formatIndex(block.block)}, warp {warp}
          {ran && (
            <>
              , after <code>{ran.text}</code>
            </>
          )}
        </span>
        <span class="legend">
          <i class="written" /> just written <i class="off" /> lane off
        </span>
        <Checkbox label="Hex" checked={viewpoint.value.asHex ?? false} onChange={(asHex) => look({ asHex })} />
      </div>
      <table class={classes({ grid: true, registers: true, whole: hasLane(lanes, LANES.length - 1) })} ref={table}>
        <thead>
          <tr>
            <th scope="row">lane</th>
            {lanesOf(lanes).map((lane) => (
              <th key={lane} scope="col" class={classes({ off: hasLane(off, lane) })}>
                {lane}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {registers.map((row) => (
            <tr key={row.name} data-register={row.name}>
              <th
                scope="row"
                title={row.base ? `Addresses in ${row.base}, shown as byte offsets` : `Shown as .${row.type}`}
              >
                {row.name} <small>{row.base ? `${row.base}+` : row.type}</small>
              </th>
              <Cells row={row} lanes={lanes} off={off} />
            </tr>
          ))}
        </tbody>
      </table>
      {registersLeftOut > 0 && (
        <p class="caption">{countOf(registersLeftOut, "more register")}, shown as they are written.</p>
      )}
    </>
  );
}
