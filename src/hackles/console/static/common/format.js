// Numbers and times in words. Times are in the browser's time zone.

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

export function percent(share, digits = 0) {
  const least = 10 ** -digits;
  if (share > 0 && 100 * share < least / 2) return `<${least}%`;
  return share < 1 && 100 * share >= 100 - least / 2 ? `>${100 - least}%` : `${(100 * share).toFixed(digits)}%`;
}

export const capital = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

const UNITS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];

// In its two largest units, such as "3 h 30 min".
export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const first = UNITS.findIndex(([size]) => whole >= size);
  if (first < 0) return "0 s";
  const [[large, name], [small, smallName] = [1]] = UNITS.slice(first);
  const rest = Math.floor((whole % large) / small);
  return `${Math.floor(whole / large)}\u00a0${name}${rest ? ` ${rest}\u00a0${smallName}` : ""}`;
}

const clock = { hour: "2-digit", minute: "2-digit" };
const day = { month: "short", day: "numeric" };
const STYLES = { clock, day, short: { ...day, ...clock }, full: { year: "numeric", ...day, ...clock } };
const formats = {};
const format = (style) => (formats[style] ??= new Intl.DateTimeFormat(undefined, STYLES[style]));
const thisYear = (seconds) => new Date(1000 * seconds).getFullYear() === new Date().getFullYear();

export const when = (seconds, style = thisYear(seconds) ? "short" : "full") => format(style).format(1000 * seconds);

export const between = (start, end) => format(thisYear(start) ? "short" : "full").formatRange(1000 * start, 1000 * end);

export const timeZone = () => format("clock").resolvedOptions().timeZone;

export const utcOffset = (seconds) => -60 * new Date(1000 * seconds).getTimezoneOffset();
