// A BPMN file as a DOM. Layout works on this rather than on a model, so that it changes nothing else.

export const BPMN = "http://www.omg.org/spec/BPMN/20100524/MODEL";

const CONTAINER = /^(subProcess|transaction|adHocSubProcess)$/;
const NODE = /^task$|(Task|Event|Gateway|callActivity)$/;

export function parse(xml) {
  const document = new DOMParser().parseFromString(xml, "application/xml");
  if (document.querySelector("parsererror")) throw new Error("The file is not well-formed XML.");
  return document;
}

export const serialise = (document) => new XMLSerializer().serializeToString(document);
export const all = (parent, namespace, name) => [...parent.getElementsByTagNameNS(namespace, name)];
export const idOf = (element) => element.getAttribute("id");
export const reference = (element, name) => element.getAttribute(name)?.replace(/^.*:/, "");
export const isContainer = (element) => CONTAINER.test(element.localName);
export const isNode = (element) => isContainer(element) || NODE.test(element.localName);
export const commentsIn = (node) =>
  node.nodeType === Node.COMMENT_NODE ? [node] : [...node.childNodes].flatMap(commentsIn);
