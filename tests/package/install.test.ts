// Installs the package in an empty folder as a user would, and uses it there.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { test } from "uvu";
import * as assert from "uvu/assert";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const SUBPATHS = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => `ptxkit${path.slice(1)}`);

const scratch = mkdtempSync(join(tmpdir(), "ptxkit-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function run(folder, command) {
  // What `npm test` adds to the environment would let the workspace stand in for the installed package.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|PTXKIT_)/.test(name)),
  );
  delete env.npm_config_local_prefix;
  const { status, stdout, stderr } = spawnSync(command, { cwd: folder, env, shell: true, encoding: "utf8" });
  assert.is(status, 0, `${command}\n${stdout}${stderr}`);
  return stdout;
}

function install(...packages) {
  const folder = mkdtempSync(join(scratch, "user-"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, `npm install --prefer-offline --no-audit --no-fund ${packages.map((name) => `"${name}"`).join(" ")}`);
  return folder;
}

const TYPED_USE = `
${SUBPATHS.map((path, index) => `export * as part${index} from "${path}";`).join("\n")}
import { compileCuda, createContext, InOut, jitKernel } from "ptxkit";
export const y: Float32Array = jitKernel(compileCuda("").ptx).invoke(1, 1, InOut(new Float32Array(1)));
// @ts-expect-error
createContext({ backend: "opencl" });
`;

function checkUse(folder) {
  for (const name of ["saxpy.js", "saxpy.ptx"]) cpSync(join(ROOT, "examples", name), join(folder, name));
  assert.match(run(folder, "node saxpy.js"), "all 1000 elements are correct");
  const command = "npx --no -- ptxkit run saxpy.ptx -g 1 -b 2 -a 2 -a 3 -a in:f32:[1,2] -a inout:f32:[1,1]";
  assert.is(run(folder, command), "arg3 f32[2]: 4, 7\n");

  writeFileSync(join(folder, "typed.ts"), TYPED_USE);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", noEmit: true, types: [] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["typed.ts"] }));
  run(folder, `node "${join(ROOT, "node_modules/typescript/bin/tsc")}"`);
}

let packed: { filename: string; files: { path: string }[] };
let user: string;

test("npm pack gives a package whose import, types and command work", () => {
  [packed] = JSON.parse(run(ROOT, `npm pack --json --ignore-scripts --pack-destination "${scratch}"`));
  user = install(join(scratch, packed.filename), `uvu@${manifest.devDependencies.uvu}`);
  checkUse(user);
});

test("it holds only the build and the manual, and needs only koffi", () => {
  const strays = packed.files.filter(
    ({ path }) => !/^(dist\/|docs\/[^/]+\.md$|package\.json$|README|LICENSE)/.test(path),
  );
  assert.equal([strays, Object.keys(manifest.dependencies)], [[], ["koffi"]]);
});

test("every subpath loads in Node, and bundles for a browser", () => {
  const contents = SUBPATHS.map((path, index) => `export * as part${index} from "${path}";`).join("\n");
  writeFileSync(join(user, "all.js"), contents);
  run(user, "node all.js");
  const options = { entryPoints: ["all.js"], bundle: true, platform: "browser", format: "esm", write: false } as const;
  assert.not.match(buildSync({ ...options, absWorkingDir: user }).outputFiles[0].text, "koffi");
});

test("the published schema takes the recordings, and refuses a misspelt key", async () => {
  const { Ajv } = await import("ajv");
  const schema = JSON.parse(readFileSync(join(user, "node_modules/ptxkit/dist/case.schema.json"), "utf8"));
  const validate = new Ajv({ strict: false }).compile(schema);
  for (const file of ["kernels/nvcc.json", "execution/images.json", "defects/bugs.json"]) {
    assert.ok(
      validate(JSON.parse(readFileSync(join(ROOT, "tests/cases", file), "utf8"))),
      JSON.stringify(validate.errors),
    );
  }
  assert.not(validate({ cases: [{ name: "a", source: "", expects: {} }] }));
});

const hasPython = spawnSync("python3", ["--version"]).status === 0;
for (const name of readdirSync(join(ROOT, "examples"))) {
  const exampleManifest = join(ROOT, "examples", name, "package.json");
  if (!existsSync(exampleManifest)) continue;
  const lacksPython = !hasPython && readFileSync(exampleManifest, "utf8").includes("python3");
  if (lacksPython) console.log(`skipped: the example ${name} needs python3`);
  (lacksPython ? test.skip : test)(`the example ${name} passes against it`, () => {
    cpSync(join(ROOT, "examples", name), join(user, name), { recursive: true });
    run(join(user, name), "npm test");
  });
}

const testsGit = Boolean(process.env.PTXKIT_TEST_GIT_INSTALL);
if (!testsGit) console.log("skipped: installing from git, which .ci/run tests (PTXKIT_TEST_GIT_INSTALL=1)");
(testsGit ? test : test.skip)("it also installs from a git URL", () => {
  // A repository of the working tree as it stands, so that neither uncommitted work nor a shallow clone matters.
  const repository = mkdtempSync(join(scratch, "repository-"));
  const git = `git --git-dir="${join(repository, ".git")}" --work-tree="${ROOT}"`;
  run(repository, "git init --quiet");
  run(ROOT, `${git} add --all`);
  run(ROOT, `${git} -c user.name=test -c user.email=test@example.com commit --quiet --no-verify --no-gpg-sign -m test`);
  checkUse(install(`git+${pathToFileURL(repository)}`));
});

test.run();
