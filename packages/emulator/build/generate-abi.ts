import * as abi from "../src/abi/index.ts";
import { FIELDS, type Field, type Layout } from "../src/abi/layout.ts";
import { isPure } from "../src/primitives/define.ts";
import { PRIMITIVES } from "../src/primitives/index.ts";

/** The AssemblyScript twin of src/abi, with the opcodes and the positions of named immediates. */
export function generateAbi(): string {
  const parts = Object.entries(abi).map(([name, value]: [string, unknown]) => {
    if (typeof value === "number") return `export const ${name}: u32 = ${value};`;
    if (FIELDS in (value as object)) return generateRecord(name, value as Layout<string>);
    return generateEnum(name, Object.entries(value as object));
  });
  parts.push(
    generateEnum(
      "Opcode",
      PRIMITIVES.map(({ name }, opcode) => [name, opcode]),
    ),
  );
  for (const primitive of PRIMITIVES) {
    if (isPure(primitive) || primitive.immediates.length === 0) continue;
    const name = `${primitive.name[0].toUpperCase()}${primitive.name.slice(1)}Immediate`;
    parts.push(
      generateEnum(
        name,
        primitive.immediates.map((immediate, index) => [immediate, index]),
      ),
    );
  }
  return parts.join("\n\n");
}

function generateEnum(name: string, members: [string, unknown][]): string {
  const lines = members.filter(([, value]) => typeof value === "number").map(([key, value]) => `  ${key} = ${value},`);
  return `export enum ${name} {\n${lines.join("\n")}\n}`;
}

function generateRecord(name: string, layout: Layout<string>): string {
  const accessors = Object.entries(layout[FIELDS]).map(([field, type]) =>
    generateAccessors(field, type, layout[field]),
  );
  return `@unmanaged export class ${name} {
  @inline static readonly SIZE: u32 = ${layout.SIZE};
  @inline static at(address: usize): ${name} { return changetype<${name}>(address); }
  @inline get address(): usize { return changetype<usize>(this); }
${accessors.join("\n")}
}`;
}

function generateAccessors(name: string, field: Field, offset: number): string {
  if (typeof field === "object" && "bytes" in field) {
    return `  @inline get ${name}(): usize { return this.address + ${offset}; }`;
  }
  const type = typeof field === "object" ? field.pointsTo : field;
  return `  @inline get ${name}(): ${type} { return load<${type}>(this.address, ${offset}); }
  @inline set ${name}(value: ${type}) { store<${type}>(this.address, value, ${offset}); }`;
}
