import { ELEMENT_TYPE_NAMES } from "@ptxkit/api/values/element-types.ts";
import type { JSX } from "preact";
import type { Parameter } from "../protocol.ts";
import { type ArgumentSetting, FILLS, type Fill } from "../sketch.ts";
import { argumentSettings, kernel } from "../state/session.ts";
import { editLaunch, sketch } from "../state/workspace.ts";
import { Checkbox, Select } from "./parts.tsx";

type Contents = Fill | "list" | "number";

const CONTENTS: Readonly<Record<Contents, string>> = {
  index: "0, 1, 2, …",
  zeros: "zeros",
  ones: "ones",
  random: "random",
  unset: "unset",
  list: "a list",
  number: "a number",
};

interface TextFieldProps {
  readonly label: string;
  readonly hidesLabel?: boolean;
  readonly value: string;
  readonly isWide?: boolean;
  readonly onInput: (text: string) => void;
}

function TextField({ label, hidesLabel, value, isWide, onInput }: TextFieldProps): JSX.Element {
  return (
    <label class={isWide ? "field wide" : "field"}>
      {!hidesLabel && <span>{label}</span>}
      <input
        aria-label={label}
        value={value}
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

function digitsOf(text: string): number {
  return Number(text.replace(/\D/g, "").slice(0, 12));
}

function withContents(setting: ArgumentSetting, contents: Contents): ArgumentSetting {
  const type = "type" in setting ? setting.type : "u32";
  if (contents === "number") return { value: "0" };
  if (contents === "list") return { type, values: "1, 2, 3, 4" };
  return { type, count: "count" in setting ? setting.count : 1024, fill: contents };
}

function contentsOf(setting: ArgumentSetting): Contents {
  if ("fill" in setting) return setting.fill;
  return "values" in setting ? "list" : "number";
}

function ArgumentRow({ parameter, index }: { readonly parameter: Parameter; readonly index: number }): JSX.Element {
  const { name, type, canPoint, isStruct, guess } = parameter;
  const setting = argumentSettings.value[index];
  const set = (changed: ArgumentSetting): void => editLaunch({ args: argumentSettings.value.with(index, changed) });
  const choices = [...FILLS, "list", "number"] as const;
  return (
    <div class="argument">
      <code title={name}>{name}</code>
      <small title={`.${type}`}>{"type" in setting ? "points to" : `.${type}`}</small>
      {"value" in setting && (
        <TextField
          label={name}
          hidesLabel
          isWide={isStruct}
          value={setting.value}
          onInput={(value) => set({ value })}
        />
      )}
      {isStruct && <small>hex bytes</small>}
      {"count" in setting && (
        <TextField
          label={`${name}: count`}
          hidesLabel
          value={String(setting.count || "")}
          onInput={(text) => set({ ...setting, count: digitsOf(text) })}
        />
      )}
      {"count" in setting && "×"}
      {"values" in setting && (
        <TextField
          label={`${name}: values`}
          hidesLabel
          isWide
          value={setting.values}
          onInput={(values) => set({ ...setting, values })}
        />
      )}
      {"type" in setting && (
        <Select
          label={`${name}: type`}
          hidesLabel
          value={setting.type}
          options={ELEMENT_TYPE_NAMES}
          onChange={(chosen) => set({ ...setting, type: chosen })}
        />
      )}
      {("type" in setting || (canPoint && (type.endsWith("64") || "type" in guess))) && (
        <Select
          label={`${name}: contents`}
          hidesLabel
          value={contentsOf(setting)}
          options={choices.map((choice) => [choice, CONTENTS[choice]] as const)}
          onChange={(contents) => set(withContents(setting, contents))}
        />
      )}
    </div>
  );
}

export function LaunchForm(): JSX.Element {
  const { grid, block, sharedBytes, checks } = sketch.value.launch;
  const { entry = "", entries = [], parameters = [] } = kernel.value ?? {};
  return (
    <section class="card launch scrolls" aria-label="Launch">
      {entries.length > 1 && (
        <Select
          label="Kernel"
          value={entry}
          options={entries}
          onChange={(name) => editLaunch({ entry: name, args: [] })}
        />
      )}
      <div class="controls">
        <TextField label="Grid" value={grid} onInput={(text) => editLaunch({ grid: text })} />
        <TextField label="Block" value={block} onInput={(text) => editLaunch({ block: text })} />
        <TextField
          label="Shared bytes"
          value={String(sharedBytes)}
          onInput={(text) => editLaunch({ sharedBytes: digitsOf(text) })}
        />
        <Checkbox label="Checks" checked={checks} onChange={(checked) => editLaunch({ checks: checked })} />
      </div>
      {parameters.map((parameter, index) => (
        <ArgumentRow key={parameter.name} parameter={parameter} index={index} />
      ))}
    </section>
  );
}
