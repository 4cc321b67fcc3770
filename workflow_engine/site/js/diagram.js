/** Options for a bpmn-js viewer or modeler, with which it follows the page's theme without a redraw. */
export const diagramTheme = {
  bpmnRenderer: {
    defaultFillColor: "var(--diagram-fill, #ffffff)",
    defaultStrokeColor: "var(--diagram-stroke, #3d4354)",
    defaultLabelColor: "var(--diagram-label, #171a22)",
  },
};

/** Gives an exported SVG plain colours, for programs that know no CSS variables. */
export function portableSvg(svg) {
  return svg.replace(/var\(--diagram-\w+, (#\w+)\)/g, "$1");
}
