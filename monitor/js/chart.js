// <time-chart plot data-keep> draws a chart of monitor/charts.py. The canvas is only a picture:
// the list that lies over it has the figures and the links, for the mouse, the keyboard and screen readers.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
} from "chart.js";
import { el, on } from "interlock/dom.js";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, LogarithmicScale);

const LABEL_WIDTH = 80;
const ROUND_STEPS = [1, 2, 3, 4, 5, 6, 10, 15, 20];
const LINE = { type: "line", borderWidth: 1.5, borderJoinStyle: "round", pointRadius: 0, clip: false };
const SHAPES = {
  bars: { type: "bar", stack: "bars", order: 1, categoryPercentage: 0.8, maxBarThickness: 40 },
  line: LINE,
  dots: { ...LINE, pointRadius: 1.5 },
  dashes: { ...LINE, borderDash: [4, 4], borderWidth: 1 },
};

class TimeChart extends HTMLElement {
  static observedAttributes = ["plot"];

  connectedCallback() {
    const canvas = el("canvas", { "aria-hidden": "true" });
    this.replaceChildren(canvas);
    this.chart = new Chart(canvas, { type: "bar", ...this.configuration() });
  }

  disconnectedCallback() {
    this.chart.destroy();
    this.chart = null;
  }

  attributeChangedCallback() {
    this.draw();
  }

  draw() {
    if (!this.chart) return;
    Object.assign(this.chart, this.configuration());
    this.chart.update();
    this.chart.resize();
  }

  /** A canvas knows neither variables nor `light-dark()`. */
  colour(variable) {
    this.style.color = `var(--${variable})`;
    return getComputedStyle(this).color;
  }

  configuration() {
    const { labels, series, scale } = JSON.parse(this.getAttribute("plot"));
    const style = getComputedStyle(this);
    const pixels = (name) => Number.parseFloat(style.getPropertyValue(name));
    const font = { family: style.fontFamily, size: pixels("font-size") };
    const ticks = { font, color: this.colour("text-faint") };
    // The axes take the room that the list of columns leaves for them.
    const x = {
      ticks: { ...ticks, maxRotation: 0, autoSkip: false, padding: 6 },
      afterBuildTicks: thin,
      grid: { display: false, drawTicks: false },
      border: { display: false },
      afterFit: (axis) => Object.assign(axis, { height: pixels("--below"), paddingLeft: 0, paddingRight: 0 }),
    };
    const y = {
      stacked: !scale,
      min: 0,
      ticks: { ...ticks, precision: 0, maxTicksLimit: 5, padding: 6 },
      grid: { color: this.colour("border"), drawTicks: false },
      border: { display: false },
      afterFit: (axis) => Object.assign(axis, { width: pixels("--beside") }),
    };
    if (scale) mark(y, scale);
    const datasets = series.map(({ name, shape, values }) => {
      const colour = this.colour(`series-${name}`);
      const data = values.map((value) => (value === null ? null : Math.max(value, y.min)));
      return { stack: name, ...SHAPES[shape], data, borderColor: colour, backgroundColor: colour };
    });
    const options = { animation: false, events: [], maintainAspectRatio: false, locale: "en" };
    return { data: { labels, datasets }, options: { ...options, scales: { x, y } } };
  }
}

/** Keeps labels a round number of columns from the last, and none that would hang over an end of the axis. */
function thin(axis) {
  const count = axis.ticks.length;
  const width = (count * LABEL_WIDTH) / axis.chart.width;
  const step = ROUND_STEPS.find((it) => it >= width) ?? Math.ceil(width);
  const fits = (index) => Math.min(index + 0.5, count - index - 0.5) >= width * 0.4;
  axis.ticks = axis.ticks.filter((_, index) => (count - 1 - index) % step === 0 && fits(index));
}

/** The server words durations, so it also chooses their marks. */
function mark(axis, { type, marks }) {
  Object.assign(axis, { type, min: marks[0][0], max: marks.at(-1)[0] });
  axis.afterBuildTicks = (built) => Object.assign(built, { ticks: marks.map(([value]) => ({ value })) });
  Object.assign(axis.ticks, { autoSkip: false, callback: (_, index) => marks[index][1] });
}

customElements.define("time-chart", TimeChart);

function drawAll() {
  for (const chart of document.querySelectorAll("time-chart")) chart.draw();
}

document.fonts.ready.then(drawAll);
new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["data-theme"] });
for (const medium of ["(prefers-color-scheme: dark)", "print"]) {
  matchMedia(medium).addEventListener("change", drawAll);
}

// A chart is one stop for the Tab key, and the arrows move within it.
on("keydown", ".chart-column", (column, event) => {
  const columns = [...column.closest("ol").querySelectorAll(".chart-column")];
  const index = columns.indexOf(column);
  const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: columns.length - 1 };
  const next = columns[moves[event.key]];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  column.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
});
