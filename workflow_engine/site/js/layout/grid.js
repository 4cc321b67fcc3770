// Finds the cheapest right-angled path over a grid whose lines need not be evenly spaced.
import { across, end, X } from "interlock/layout/geometry.js";

/** Right, down, left and up. */
export const DIRECTIONS = [
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
  { x: 0, y: -1 },
];
export const BEND = 45;

/** The number of sorted values that are below `limit`. */
function countBelow(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A binary heap, with the lowest `rank` first. */
class Queue {
  items = [];

  push(item) {
    const { items } = this;
    let at = items.length;
    for (; at && items[(at - 1) >> 1].rank > item.rank; at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  pop() {
    const { items } = this;
    const [first, last] = [items[0], items.pop()];
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1].rank < items[child].rank) child++;
      if (items[child].rank >= last.rank) break;
      items[at] = items[child];
      at = child;
    }
    if (items.length) items[at] = last;
    return first;
  }
}

export class Grid {
  /** `lines` has the sorted coordinates, as {x: [...], y: [...]}. */
  constructor(lines) {
    this.lines = lines;
    const size = lines.x.length * lines.y.length;
    // What it costs, beyond its length, to go from each node to the next one on an axis.
    this.costs = { x: new Float32Array(size), y: new Float32Array(size) };
  }

  /** Charges `rate` for each pixel that a path runs along an axis inside a box. */
  charge(box, axis, rate) {
    const other = across(axis);
    const [steps, tracks] = [this.lines[axis.start], this.lines[other.start]];
    const [stride, side] = axis === X ? [1, steps.length] : [tracks.length, 1];
    const [from, to, costs] = [box[axis.start], end(box, axis), this.costs[axis.start]];
    const [first, last] = [countBelow(tracks, box[other.start] + 0.01), countBelow(tracks, end(box, other))];
    for (
      let step = Math.max(0, countBelow(steps, from) - 1);
      step + 1 < steps.length && steps[step] < to;
      step++
    ) {
      const cost = rate * (Math.min(to, steps[step + 1]) - Math.max(from, steps[step]));
      for (let track = first; track < last; track++) costs[step * stride + track * side] += cost;
    }
  }

  nodeAt({ x, y }) {
    return countBelow(this.lines.y, y) * this.lines.x.length + countBelow(this.lines.x, x);
  }

  /**
   * The cheapest path from one of `starts` to one of `goals`, by A*. Each is a point of the grid, with a `cost`
   * and the `direction` that leads away from its shape. Returns the corners, the two ports and the cost.
   */
  search(starts, goals) {
    const { x: xs, y: ys } = this.lines;
    const arrivals = new Map(goals.map((goal) => [this.nodeAt(goal) * 4 + ((goal.direction + 2) % 4), goal]));
    const gaps = (values, name) =>
      values.map((value) => Math.min(...goals.map((it) => Math.abs(it[name] - value))));
    const [toColumn, toRow] = [gaps(xs, "x"), gaps(ys, "y")];
    const cheapest = new Float64Array(xs.length * ys.length * 4).fill(Infinity);
    const queue = new Queue();

    const advance = (previous, direction, extra) => {
      const { x, y } = DIRECTIONS[direction];
      const [column, row] = [previous.column + x, previous.row + y];
      if (column < 0 || row < 0 || column >= xs.length || row >= ys.length) return;
      const node = row * xs.length + column;
      const lower = Math.min(node, previous.row * xs.length + previous.column);
      const length = Math.abs(xs[column] - xs[previous.column] + ys[row] - ys[previous.row]);
      const cost = previous.cost + extra + length + (x ? this.costs.x : this.costs.y)[lower];
      const state = node * 4 + direction;
      if (cost >= cheapest[state]) return;
      cheapest[state] = cost;
      queue.push({
        column,
        row,
        direction,
        state,
        cost,
        previous,
        rank: cost + toColumn[column] + toRow[row],
      });
    };
    for (const start of starts) {
      const [column, row] = [countBelow(xs, start.x), countBelow(ys, start.y)];
      advance({ column, row, cost: start.cost, start }, start.direction, 0);
    }

    let best = null;
    while (queue.items.length) {
      const step = queue.pop();
      if (best && step.rank >= best.cost) break;
      if (step.cost > cheapest[step.state]) continue;
      const goal = arrivals.get(step.state);
      if (goal && (!best || step.cost + goal.cost < best.cost))
        best = { step, goal, cost: step.cost + goal.cost };
      advance(step, step.direction, 0);
      advance(step, (step.direction + 1) % 4, BEND);
      advance(step, (step.direction + 3) % 4, BEND);
    }
    if (!best) return null;

    const corners = [];
    let { step } = best;
    for (; step.previous; step = step.previous)
      if (!step.previous.start && step.previous.direction !== step.direction)
        corners.unshift({ x: xs[step.previous.column], y: ys[step.previous.row] });
    return { corners, start: step.start, goal: best.goal, cost: best.cost };
  }
}
