const grouping = new Intl.NumberFormat("en-US");

export const count = (value) => grouping.format(value);
export const signed = (value) => (value > 0 ? "+" : "") + count(value);
export const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "");
export const cssShare = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const positionOf = ({ file, line }) => (file && line ? `${fileName(file)}:${line}` : "");
export const trend = (change) => ["shrank", "", "grew"][Math.sign(change) + 1];

// The first plural of a title such as "bytes allocated" or "D1 read misses".
const PLURAL = /\b([a-z]{3,}?)(?:(?<=ss|ch|sh|x)es|(?<![su])s)\b/;
export const unitFor = (value, title) => (value === 1 ? title.replace(PLURAL, "$1") : title);
export const counted = (value, title) => `${count(value)} ${unitFor(value, title)}`;

export function relative(now, before) {
  if (now === before) return "no change";
  if (!now || !before) return now ? "new" : "gone";
  return (now > before ? "+" : "") + percent(now - before, before);
}

// With the old amount, unless that is undefined.
export function compared(now, before, title, sign = "") {
  if (before === undefined) return sign + counted(now, title);
  if (now === before) return `${sign}${counted(now, title)} (no change)`;
  return `${sign}${count(before)} → ${sign}${counted(now, title)} (${signed(now - before)}, ${relative(now, before)})`;
}

export function roundedBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  const unit = ["B", "KiB", "MiB", "GiB", "TiB"][power];
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${unit}`;
}
