import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../format.ts";
import type { MemoryView } from "../protocol.ts";

/** Each is lighter than the one before, so the order shows without colour. */
const RAMP = [
  [22, 30, 78],
  [42, 100, 178],
  [72, 184, 170],
  [250, 240, 170],
];
const GRADIENT = `linear-gradient(to right, ${RAMP.map((color) => `rgb(${color.join(" ")})`).join(", ")})`;
const OPAQUE = 255;

function colorAt(share: number): number[] {
  const place = share * (RAMP.length - 1);
  const index = Math.min(Math.floor(place), RAMP.length - 2);
  return [...RAMP[index].map((low, channel) => low + (place - index) * (RAMP[index + 1][channel] - low)), OPAQUE];
}

function briefly(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

export function MemoryPicture({ memory, width }: { readonly memory: MemoryView; readonly width: number }): JSX.Element {
  const { numbers, count } = memory;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointed, setPointed] = useState(-1);
  const columns = Math.max(1, Math.min(width, numbers.length));
  const rows = Math.max(1, Math.ceil(numbers.length / columns));
  const finite = numbers.filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const most = finite.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);

  useLayoutEffect(() => {
    const image = new ImageData(columns, rows);
    numbers.forEach((value, index) => {
      if (Number.isFinite(value)) image.data.set(colorAt((value - least) / (most - least) || 0), 4 * index);
    });
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [numbers, columns]);

  const point = ({ offsetX, offsetY }: PointerEvent): void => {
    const size = (canvas.current?.clientWidth ?? 1) / columns;
    setPointed(Math.floor(offsetY / size) * columns + Math.floor(offsetX / size));
  };
  const pointedValue = Number.isNaN(numbers[pointed]) ? "no value" : numbers[pointed];
  return (
    <figure class="picture">
      <canvas
        ref={canvas}
        width={columns}
        height={rows}
        style={{ width: `min(100%, ${columns * Math.max(2, Math.min(22, Math.floor(260 / rows)))}px)` }}
        role="img"
        aria-label={`${rows} rows of ${columns} elements; the table gives their values`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(-1)}
      />
      <figcaption class="legend">
        {finite.length > 0 && (
          <>
            {briefly(least)} <i class="ramp" style={{ background: GRADIENT }} /> {briefly(most)}
          </>
        )}
        <i class="off" /> never written, or not finite
        {count > numbers.length && ` · the first ${formatCount(numbers.length)} of ${formatCount(count)}`}
        {pointedValue !== undefined && ` · element ${pointed}: ${pointedValue}`}
      </figcaption>
    </figure>
  );
}
