// The text of LICENSES.txt: the licence of everything that went into a bundle.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Works that a package holds a copy of without their licence, so that the bundler never sees them. */
const COPIES = {
  "bpmn-js": { name: "bpmn-font", license: "OFL-1.1", holder: "2014-present, Camunda Services GmbH" },
  "dmn-js": { name: "dmn-font", license: "OFL-1.1", holder: "2014, camunda Services GmbH" },
  "min-dom": { name: "component-event", license: "MIT", holder: "2012 TJ Holowaychuk" },
  "@bpmn-io/semver-compat": { name: "semver", license: "ISC", holder: "Isaac Z. Schlueter and Contributors" },
};

/** Where each licence's own terms begin, after the lines that name a package and its authors. */
const TERMS = {
  MIT: /^Permission is hereby granted.*/ms,
  ISC: /^Permission to use, copy, modify.*/ms,
  "OFL-1.1": /^This Font Software is licensed.*/ms,
};

function read(folder) {
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8"));
  return { ...manifest, text: texts.join("\n\n") };
}

/** For a work that comes without its licence's text, which is the same as another package's. */
function notice({ name, license, holder }, packages) {
  const alike = packages.filter((each) => each.license === license && license in TERMS);
  const terms = alike.map((each) => each.text.match(TERMS[license])?.[0]).find(Boolean);
  if (!terms || !holder) throw new Error(`${name} has no licence text. Complete it in licences.js.`);
  return `Copyright (c) ${holder}\n\n${terms}`;
}

export function licences(inputs) {
  const folders = inputs.map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]).filter(Boolean);
  const packages = [...new Set(folders)].sort().map(read);
  const entries = packages.flatMap(({ name, version, license, author, text }) => {
    const own = text || notice({ name, license, holder: author?.name ?? author }, packages);
    const copy = COPIES[name];
    return [
      `${name} ${version} (${license})\n\n${own}`,
      ...(copy ? [`${copy.name} in ${name} (${copy.license})\n\n${notice(copy, packages)}`] : []),
    ];
  });
  return entries.join(`\n${"-".repeat(80)}\n`);
}
