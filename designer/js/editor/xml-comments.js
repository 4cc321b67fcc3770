// Keeps a file's XML comments and processing instructions, which bpmn-js and dmn-js drop.
// The engine has the same rule for what a comment is about, in definition/bpmn/comments.py.

const [FIRST, LAST] = [5000, 1];
const ANY_COMMENT = /<!--|<\?(?!xml\s)/;
const MARKUP =
  /<!\[CDATA\[.*?\]\]>|<\?xml\s.*?\?>|(?<comment><!--.*?-->|<\?.*?\?>)|<(?<closing>\/)?(?<name>[^\s/>]+)(?<rest>(?:"[^"]*"|'[^']*'|[^>"'])*)>/gs;
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;

/** The elements and comments of a text, with their offsets. A DOM would not give back the same text. */
function outline(xml) {
  const document = { children: [], end: xml.trimEnd().length };
  const [byId, comments] = [new Map(), []];
  let parent = document;
  for (const { 0: markup, index, groups } of xml.matchAll(MARKUP)) {
    const after = index + markup.length;
    if (groups.comment) {
      const previous = parent.children.at(-1);
      const endsLine =
        previous && /^[ \t]*$/.test(xml.slice(previous.after, index)) && /^[ \t\r]*\n/.test(xml.slice(after));
      const position = parent.children.length - (endsLine ? 1 : 0);
      comments.push({ markup: markup.replace(/\r\n?/g, "\n"), parent, position });
    } else if (groups.closing) {
      Object.assign(parent, { end: index, after });
      parent = parent.parent ?? document;
    } else if (groups.name) {
      const id = [...groups.rest.matchAll(ATTRIBUTE)].find(([, name]) => name === "id");
      const name = groups.name.split(":").at(-1);
      const element = { name, id: id && (id[2] ?? id[3]), parent, children: [], start: index, after };
      parent.children.push(element);
      if (element.id && !byId.has(element.id)) byId.set(element.id, element);
      if (!groups.rest.endsWith("/")) parent = element;
    }
  }
  return { document, byId, comments };
}

/** Finds an element of the imported text in the saved one: by its id, or by its place among its namesakes. */
function counterpart(element, saved, ids) {
  if (!element.parent) return saved.document;
  if (!element.parent.parent) return saved.document.children[0];
  if (element.id) return saved.byId.get(ids.get(element.id) ?? element.id);
  const namesakes = (parent) => parent?.children.filter(({ name }) => name === element.name) ?? [];
  return namesakes(counterpart(element.parent, saved, ids))[namesakes(element.parent).indexOf(element)];
}

/** A comment whose element is gone moves to the end of the nearest element around it. */
function insertion({ markup, parent, position }, xml, find) {
  const indentAt = (offset) => xml.slice(xml.lastIndexOf("\n", offset) + 1, offset).match(/^ */)[0];
  const before = ({ start }) => ({ at: start, rank: 1, text: `${markup}\n${indentAt(start)}` });
  const subject = parent.children[position] && find(parent.children[position]);
  if (subject) return before(subject);
  let around = parent;
  while (!find(around)) around = around.parent;
  const last = find(around).children.at(-1);
  // White space inside an element without children would become part of its text.
  if (!last) return before(find(around));
  return { at: last.after, rank: 0, text: `\n${indentAt(last.start)}${markup}` };
}

function withComments(xml, comments, ids) {
  const saved = outline(xml);
  const find = (element) => counterpart(element, saved, ids);
  const insertions = comments.map((comment) => insertion(comment, xml, find));
  insertions.sort((one, other) => one.at - other.at || one.rank - other.rank);
  const parts = insertions.map(({ at, text }, index) => xml.slice(insertions[index - 1]?.at ?? 0, at) + text);
  return parts.join("") + xml.slice(insertions.at(-1).at);
}

/** Everything in a model that has an id, by that id. References are not enumerable, and so not followed. */
function objectsOf(definitions) {
  const reached = new Set([definitions]);
  for (const object of reached) {
    for (const value of Object.values(object).flat()) if (value?.$type) reached.add(value);
  }
  return new Map([...reached].filter(({ id }) => id).map((object) => [object.id, object]));
}

export function keepXmlComments(modeler) {
  let [comments, importing] = [[], null];
  /** The model's object for each imported id. It tells the id that the element has now. */
  let objects = new Map();
  /** What each save in progress has to put back, oldest first. */
  const saves = [];

  modeler.on("import.parse.start", FIRST, ({ xml }) => {
    importing = ANY_COMMENT.test(xml) ? outline(xml).comments : [];
  });
  modeler.on("import.done", FIRST, ({ error }) => {
    if (importing && !error) {
      comments = importing;
      objects = comments.length ? objectsOf(modeler.getDefinitions()) : new Map();
    }
    importing = null;
  });
  modeler.on("saveXML.start", FIRST, ({ definitions }) => {
    const present = comments.length ? objectsOf(definitions) : new Map();
    // Changing an element's type replaces its object with another of the same id.
    for (const [imported, object] of objects) objects.set(imported, present.get(object.id) ?? object);
    saves.push({ comments, ids: new Map([...objects].map(([imported, { id }]) => [imported, id])) });
  });
  // A listener that returns a text is the last to be called, so the others get theirs through the event.
  modeler.on("saveXML.serialized", FIRST, (event) => {
    const save = saves.shift();
    if (save?.comments.length) event.xml = withComments(event.xml, save.comments, save.ids);
  });
  modeler.on("saveXML.serialized", LAST, ({ xml }) => xml);
  modeler.on("saveXML.done", ({ error }) => void (error && saves.shift()));
  return modeler;
}
