// Bundles every js/NAME.entry.js to static/bundles/interlock/NAME.js and NAME.css.
// `node build.js [--clean] [--watch]`
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as esbuild from "esbuild";
import { licences } from "./licences.js";

const SOURCES = ["workflow_engine/site/js", "workflow_engine/api/js", "designer/js", "monitor/js"];
const TARGET = "static/bundles/interlock";
const ICONS = "node_modules/lucide-static/icons";

function entryPoints() {
  return SOURCES.filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => file.endsWith(".entry.js"))
      .map((file) => ({ in: join(folder, file), out: basename(file, ".entry.js") })),
  );
}

/** The icons that icons.json names, as one SVG of symbols. */
function sprite() {
  const symbols = JSON.parse(readFileSync("workflow_engine/site/js/icons.json", "utf8")).map((name) => {
    const [, shapes] = readFileSync(`${ICONS}/${name}.svg`, "utf8").match(/<svg[^>]*>(.*)<\/svg>/s);
    return `<symbol id="icon-${name}" viewBox="0 0 24 24">${shapes.replace(/\s*\n\s*/g, "")}</symbol>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" hidden="">${symbols.join("")}</svg>`;
}

/** A running server never sees half a file. */
function replace(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

function write({ errors, outputFiles, metafile }) {
  if (errors.length) return;
  for (const file of outputFiles) replace(file.path, file.contents);
  replace(join(TARGET, "icons.svg"), sprite());
  replace(join(TARGET, "LICENSES.txt"), licences([ICONS, ...Object.keys(metafile.inputs)]));
}

const options = {
  entryPoints: entryPoints(),
  outdir: TARGET,
  chunkNames: "chunks/[name]-[hash]",
  assetNames: "assets/[name]-[hash]",
  alias: { interlock: "./workflow_engine/site/js" },
  loader: { ".woff2": "file", ".woff": "file", ".ttf": "file", ".eot": "empty", ".svg": "dataurl" },
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
  write: false,
  logLevel: "warning",
  plugins: [{ name: "write", setup: (build) => build.onEnd(write) }],
};

if (process.argv.includes("--clean")) rmSync(TARGET, { recursive: true, force: true });
if (process.argv.includes("--watch")) await (await esbuild.context(options)).watch();
else await esbuild.build(options).catch(() => process.exit(1));
