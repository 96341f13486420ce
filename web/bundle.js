// Writes page.js and page.css into the folder that is named. The build runs this, and embeds them.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(process.argv[2]);

// With those of its dependencies, which it may have built into itself.
function noticeOf(name) {
  const folder = join(here, "node_modules", name);
  const { version, dependencies = {} } = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} is in the bundle, and has no licence file`);
  const text = readFileSync(join(folder, licence), "utf8").trim();
  return `/*! ${name} ${version}\n\n${text}\n*/\n${Object.keys(dependencies).map(noticeOf).join("")}`;
}

const { metafile } = buildSync({
  absWorkingDir: here,
  entryPoints: [
    { in: "src/main.tsx", out: "page" },
    { in: "src/styles/page.css", out: "page" },
  ],
  outdir,
  bundle: true,
  minify: true,
  legalComments: "none",
  target: ["chrome120", "firefox117", "safari17.2"],
  metafile: true,
  logLevel: "warning",
});

for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  const packages = Object.keys(inputs).flatMap(
    (input) => input.match(/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? [],
  );
  appendFileSync(resolve(here, file), [...new Set(packages)].map(noticeOf).join(""));
}
