// How a backtest's counts and sums are written.

const whole = new Intl.NumberFormat("en-GB");

export const figure = (count) => whole.format(count);

/** A share that is neither none nor all never rounds to either. */
export function percent(part, all) {
  const share = (100 * part) / all;
  if (part > 0 && share < 1) return "<1%";
  return part < all && share > 99 ? ">99%" : `${Math.round(share)}%`;
}

/** `amounts` are [digits, currency]. Currencies are never added together. */
export function written(amounts, signDisplay = "auto") {
  const one = ([digits, currency]) => {
    const decimals = { minimumFractionDigits: digits.includes(".") ? 2 : 0, maximumFractionDigits: 4 };
    const format = new Intl.NumberFormat("en-GB", { ...decimals, signDisplay });
    return `${format.format(digits).replace("-", "−")}${currency && `\u00a0${currency}`}`;
  };
  return amounts?.length ? amounts.map(one).join(", ") : "–";
}

/** Two counts, or one if they are the same. */
export function BeforeAfter({ before, after }) {
  if (before === after) return <span class="muted">{figure(before)}</span>;
  return (
    <>
      <span class="muted">{figure(before)} →</span> <strong>{figure(after)}</strong>
    </>
  );
}

/**
 * What the replays make of a sum, if that is something else. A replay that stopped has no final value, so
 * with any of those there is no difference to give.
 */
export function sumInReplays({ after, change }, stopped) {
  if (!change.length) return null;
  if (!stopped) return `would be ${written(after)} (${written(change, "always")})`;
  return "not known for the draft, since replays stopped";
}
