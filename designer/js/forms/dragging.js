// Dragging with a mouse, a pen or a finger. The browser's own drag and drop does not work by touch.
import { useEffect, useRef, useState } from "preact/hooks";

const THRESHOLD = 4;
const EDGE = 36;
const SCROLL_STEP = 10;

/**
 * Returns [drag, grab]. `grab(thing)` is a pointerdown listener, and `drag` is {thing, x, y, target} or null.
 * `aim(thing, x, y)` gives the target under the pointer, and `drop(thing, target)` ends the drag there.
 */
export function useDragging({ scroller, aim, drop }) {
  const [[drag, setDrag], latest, stop] = [useState(null), useRef(), useRef()];
  latest.current = { aim, drop };
  useEffect(() => () => stop.current?.(), []);

  const grab = (thing) => (down) => {
    if (down.button !== 0) return;
    stop.current?.();
    const listening = new AbortController();
    const listen = (type, listener) =>
      addEventListener(type, listener, { capture: true, signal: listening.signal });
    let [pointer, frame] = [null, 0];

    const follow = () => {
      const { x, y } = pointer;
      const box = scroller.current.getBoundingClientRect();
      const towards = (y > box.bottom - EDGE) - (y < box.top + EDGE);
      const was = scroller.current.scrollTop;
      if (x >= box.left && x <= box.right) scroller.current.scrollTop += towards * SCROLL_STEP;
      setDrag({ thing, x, y, target: latest.current.aim(thing, x, y) });
      cancelAnimationFrame(frame);
      if (scroller.current.scrollTop !== was) frame = requestAnimationFrame(follow);
    };
    stop.current = () => {
      listening.abort();
      cancelAnimationFrame(frame);
      setDrag(null);
    };
    // The release of a drag is not a click on what was grabbed.
    const swallowClick = () => {
      const swallow = (event) => event.stopPropagation();
      addEventListener("click", swallow, true);
      setTimeout(() => removeEventListener("click", swallow, true));
    };

    listen("pointermove", ({ clientX: x, clientY: y }) => {
      if (!pointer && Math.hypot(x - down.clientX, y - down.clientY) < THRESHOLD) return;
      pointer = { x, y };
      follow();
    });
    listen("pointerup", ({ clientX, clientY }) => {
      stop.current();
      if (!pointer) return;
      swallowClick();
      const target = latest.current.aim(thing, clientX, clientY);
      if (target) latest.current.drop(thing, target);
    });
    listen("pointercancel", stop.current);
    listen("keydown", (event) => {
      if (event.key !== "Escape" || !pointer) return;
      event.preventDefault();
      stop.current();
      addEventListener("pointerup", swallowClick, { once: true, capture: true });
    });
  };
  return [drag, grab];
}
