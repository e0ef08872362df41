// Numbers and times as people read them.

const numbers = new Intl.NumberFormat("en");
const clockFormat = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const fullFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const count = (number) => numbers.format(number);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const words = (snakeCase) => snakeCase.replaceAll("_", " ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const clock = (instant) => clockFormat.format(new Date(instant));
export const fullTime = (instant) => fullFormat.format(new Date(instant));

const UNITS = [["d", 86_400], ["h", 3600], ["m", 60], ["s", 1]];

// Whole seconds in their two largest units.
function coarse(seconds) {
  const largest = UNITS.findIndex(([, size]) => seconds >= size);
  const parts = UNITS.slice(largest, largest + 2).map(([unit, size]) => {
    const amount = Math.floor(seconds / size);
    seconds -= amount * size;
    return amount > 0 && amount + unit;
  });
  return parts.filter(Boolean).join(" ");
}

export function duration(seconds) {
  if (seconds < 0.001) return "<1ms";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  return seconds < 9.95 ? `${seconds.toFixed(1)}s` : coarse(Math.round(seconds));
}

// `now` is the server's, since the browser's clock may be wrong.
export function relative(instant, now) {
  const seconds = Math.round((Date.parse(instant) - Date.parse(now)) / 1000);
  if (seconds === 0) return "now";
  return seconds > 0 ? `in ${coarse(seconds)}` : `${coarse(-seconds)} ago`;
}
