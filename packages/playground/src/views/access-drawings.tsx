// The lanes of a warp, and wires from them to the segments of global memory or the banks of shared memory.

import type { Access, AccessCost, Transaction } from "@ptxkit/api/debug/index.ts";
import { lanesOf, lowestLane } from "@ptxkit/backend";
import type { ComponentChildren, JSX } from "preact";
import { classes, hasLane, LANES, listLanes } from "../format.ts";

interface DrawingProps {
  readonly access: Access;
  readonly cost: AccessCost;
}

const LEFT = 58;
const LANE_WIDTH = 21;
const WIDTH = LANES.length * LANE_WIDTH;
const BOX_HEIGHT = 16;
const TARGET_TOP = 62;
const ROWS_TOP = TARGET_TOP + BOX_HEIGHT + 6;
const ROW_HEIGHT = 15;
const SECTOR_BYTES = 32n;

interface BoxProps {
  readonly kind: string;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height?: number;
  readonly text?: string | number;
  readonly title?: string;
}

function Box({ kind, x, y, width, height = BOX_HEIGHT, text = "", title }: BoxProps): JSX.Element {
  const fits = 6 * String(text).length <= width;
  return (
    <g class={kind}>
      {title && <title>{title}</title>}
      <rect x={LEFT + x + 0.5} y={y} width={Math.max(1, width - 1)} height={height} rx={2} />
      <text x={LEFT + x + width / 2} y={y + height / 2}>
        {fits && text}
      </text>
    </g>
  );
}

function Label({ y, text }: { readonly y: number; readonly text: string }): JSX.Element {
  return (
    <text class="label" x={LEFT - 6} y={y + BOX_HEIGHT / 2}>
      {text}
    </text>
  );
}

interface WiringProps {
  readonly access: Access;
  readonly description: string;
  readonly rowCount: number;
  readonly targetOf: (lane: number) => number;
  readonly children: ComponentChildren;
}

function Wiring({ access, description, rowCount, targetOf, children }: WiringProps): JSX.Element {
  const middle = (BOX_HEIGHT + TARGET_TOP) / 2;
  const wire = (lane: number): string => {
    const [from, to] = [LEFT + (lane + 0.5) * LANE_WIDTH, LEFT + targetOf(lane)];
    return `M${from} ${BOX_HEIGHT + 1}C${from} ${middle} ${to} ${middle} ${to} ${TARGET_TOP}`;
  };
  const height = ROWS_TOP + rowCount * ROW_HEIGHT + 2;
  return (
    <svg class="drawing" viewBox={`0 0 ${LEFT + WIDTH + 1} ${height}`} role="img" aria-label={description}>
      <Label y={1} text="lane" />
      {LANES.map((lane) => (
        <g key={lane} class="lane">
          {hasLane(access.lanes, lane) && <path d={wire(lane)} />}
          <Box
            kind={hasLane(access.lanes, lane) ? "solid" : "idle"}
            x={lane * LANE_WIDTH}
            y={1}
            width={LANE_WIDTH}
            text={lane}
            title={access.places[lane]}
          />
        </g>
      ))}
      {children}
    </svg>
  );
}

function sectorsOf({ address, byteLength }: Transaction): bigint[] {
  const first = address / SECTOR_BYTES;
  return Array.from({ length: Math.ceil(byteLength / Number(SECTOR_BYTES)) }, (_, index) => first + BigInt(index));
}

/** Transactions that fetch the same bytes again are stacked. Gives the row of each. */
function stack(transactions: readonly Transaction[]): number[] {
  const heights = new Map<bigint, number>();
  return transactions.map((transaction) => {
    const sectors = sectorsOf(transaction);
    const row = Math.max(...sectors.map((sector) => heights.get(sector) ?? 0));
    for (const sector of sectors) heights.set(sector, row + 1);
    return row;
  });
}

/** Only sectors that are fetched take room, with a gap where others are left out. */
function addressAxis(transactions: readonly Transaction[]) {
  const sectors = [...new Set(transactions.flatMap(sectorsOf))].sort((a, b) => Number(a - b));
  const starts = new Map<bigint, number>();
  let end = 0;
  for (const sector of sectors) {
    if (starts.size > 0 && !starts.has(sector - 1n)) end += 8;
    starts.set(sector, end);
    end += Number(SECTOR_BYTES);
  }
  const byteWidth = WIDTH / Math.max(end, LANES.length * 4);
  const xOf = (address: bigint): number =>
    ((starts.get(address / SECTOR_BYTES) ?? 0) + Number(address % SECTOR_BYTES)) * byteWidth;
  return { sectors, byteWidth, xOf };
}

export function SegmentDrawing({ access, cost: { transactions } }: DrawingProps): JSX.Element {
  const { sectors, byteWidth, xOf } = addressAxis(transactions);
  const rows = stack(transactions);
  const wordWidth = access.size * byteWidth;
  const word = (lane: number, y: number, height: number): JSX.Element => (
    <Box
      key={lane}
      kind="solid"
      x={xOf(access.addresses[lane])}
      y={y}
      width={wordWidth}
      height={height}
      title={access.places[lane]}
    />
  );
  return (
    <Wiring
      access={access}
      description={`Lanes wired to ${transactions.length} transactions, from ${access.places[lowestLane(access.lanes)]}`}
      rowCount={Math.max(...rows) + 1}
      targetOf={(lane) => xOf(access.addresses[lane]) + wordWidth / 2}
    >
      <Label y={TARGET_TOP} text="memory" />
      {sectors.map((sector) => (
        <Box
          key={sector}
          kind="idle"
          x={xOf(sector * SECTOR_BYTES)}
          y={TARGET_TOP}
          width={Number(SECTOR_BYTES) * byteWidth}
        />
      ))}
      {lanesOf(access.lanes).map((lane) => word(lane, TARGET_TOP, BOX_HEIGHT))}
      <Label y={ROWS_TOP} text="moved" />
      {transactions.map(({ address, byteLength, bytesUsed, lanes }, index) => (
        <Box
          key={`${address} ${lanes}`}
          kind={classes({ transaction: true, wasteful: bytesUsed < byteLength })}
          x={xOf(address)}
          y={ROWS_TOP + rows[index] * ROW_HEIGHT}
          width={byteLength * byteWidth}
          height={ROW_HEIGHT - 2}
          text={`${bytesUsed} of ${byteLength} B`}
          title={`${bytesUsed} of ${byteLength} bytes used, by lanes ${listLanes(lanes)}`}
        />
      ))}
    </Wiring>
  );
}

export function BankDrawing({ access, cost: { banks, bankCount, passes } }: DrawingProps): JSX.Element {
  const width = WIDTH / bankCount;
  const allBanks = LANES.slice(0, bankCount);
  const served = (lanes: number, bank: number): number[] => lanesOf(lanes).filter((lane) => banks[lane] === bank);
  return (
    <Wiring
      access={access}
      description={`Lanes wired to ${bankCount} banks, which serve them in ${passes.length} passes`}
      rowCount={passes.length}
      targetOf={(lane) => (banks[lane] + 0.5) * width}
    >
      <Label y={TARGET_TOP} text="bank" />
      {allBanks.map((bank) => (
        <Box
          key={bank}
          kind={banks.includes(bank) ? "solid" : "idle"}
          x={bank * width}
          y={TARGET_TOP}
          width={width}
          text={bank}
        />
      ))}
      {passes.map(({ lanes, isReplay }, row) => (
        <g key={`${row} ${lanes}`} class="pass">
          <Label y={ROWS_TOP + row * ROW_HEIGHT - 1} text={`pass ${row + 1}`} />
          {allBanks.map((bank) => {
            const [first, ...others] = served(lanes, bank);
            return (
              <Box
                key={bank}
                kind={first === undefined ? "vacant" : classes({ transaction: true, wasteful: isReplay })}
                x={bank * width}
                y={ROWS_TOP + row * ROW_HEIGHT}
                width={width}
                height={ROW_HEIGHT - 2}
                text={others.length > 0 ? `${first}…` : first}
                title={first === undefined ? undefined : `lanes ${[first, ...others].join(", ")}`}
              />
            );
          })}
        </g>
      ))}
    </Wiring>
  );
}
