import type { LaunchProfile, Occupancy, ProfileCounter } from "@ptxkit/api";
import { PROFILE_COUNTERS, WARP_SIZE } from "@ptxkit/backend";
import type { JSX } from "preact";
import { COUNTER_NAMES } from "../counters.ts";
import { LANDMARKS } from "../devices.ts";
import { formatCount, percent } from "../format.ts";
import type { Snapshot } from "../protocol.ts";
import { heatCounter } from "../state/session.ts";

/** Shown even while they are 0, which is worth seeing. */
const ALWAYS_SHOWN: readonly ProfileCounter[] = ["instructions", "divergentBranches"];

const LIMITS: Readonly<Record<Occupancy["limitedBy"], string>> = {
  warps: "warps",
  blocks: "blocks",
  registers: "registers",
  shared: "shared memory",
};

export function ProfilePanel({ profiles, arch }: Snapshot): JSX.Element {
  const isShown = (counter: ProfileCounter): boolean =>
    [...ALWAYS_SHOWN, heatCounter.value].includes(counter) || profiles.some(({ totals }) => totals[counter] > 0);
  const cells = (textOf: (profile: LaunchProfile) => string): JSX.Element[] =>
    profiles.map((profile) => (
      <td key={profile.arch} class={profile.arch === arch ? "chosen" : undefined}>
        {textOf(profile)}
      </td>
    ));
  return (
    <>
      <p class="caption">
        This run so far, counted by each generation's rules. Pick a count to see it beside the code.
      </p>
      <table class="profile">
        <thead>
          <tr>
            <td />
            {profiles.map((profile) => (
              <th key={profile.arch} scope="col">
                {profile.arch} <small>{LANDMARKS.get(profile.arch)?.year}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {PROFILE_COUNTERS.filter(isShown).map((counter) => (
            <tr key={counter} data-counter={counter}>
              <th scope="row">
                <label class="field">
                  <input
                    type="radio"
                    name="heat"
                    checked={heatCounter.value === counter}
                    onChange={() => (heatCounter.value = counter)}
                  />
                  {COUNTER_NAMES[counter]}
                </label>
              </th>
              {cells(({ totals }) => formatCount(totals[counter]))}
            </tr>
          ))}
        </tbody>
        <tbody>
          <tr>
            <th scope="row">Share of lanes active</th>
            {cells(({ totals }) => percent(totals.activeLanes, WARP_SIZE * totals.instructions))}
          </tr>
          <tr>
            <th scope="row">Occupancy</th>
            {cells(({ occupancy }) => percent(occupancy.occupancy, 1))}
          </tr>
          <tr>
            <th scope="row">Occupancy is limited by</th>
            {cells(({ occupancy }) => LIMITS[occupancy.limitedBy])}
          </tr>
        </tbody>
      </table>
    </>
  );
}
