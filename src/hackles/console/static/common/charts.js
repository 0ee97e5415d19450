// Sparklines and time charts. Positions are percentages, so a chart fits any width unmeasured.

import { h, svg } from "./dom.js";
import { utcOffset, when } from "./format.js";
import { changing } from "./screen.js";

const TICKS = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 10080, 43200, 129600].map((m) => 60 * m);
const pointedAt = new Map(); // by chart, a time

export function sparkline(values, threshold) {
  const [width, height, top] = [120, 36, Math.max(1.4 * threshold, ...values)];
  const y = (value) => (height - 3 - ((Math.max(value, -1) + 1) / (top + 1)) * (height - 6)).toFixed(1);
  const points = [0, ...values].map((v, n) => `${((n / (values.length || 1)) * width).toFixed(1)},${y(v)}`);
  return svg("svg", { class: "spark", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    svg("line", { class: "level", x2: width, y1: y(threshold), y2: y(threshold) }),
    svg("polyline", { class: "line", points: points.join(" ") }));
}

// Unsure points do not set the scale, or one comment would flatten a week.
function scales({ points, start, end, level }) {
  const sure = points.filter((point) => !point.unsure);
  const values = (sure.length > 2 ? sure : points).map((point) => point.value);
  const [low, high] = [Math.min(0, ...values), 1.15 * Math.max(level?.value ?? 0, ...values) || 1];
  const within = (share) => +(100 * Math.min(1, Math.max(0, share))).toFixed(2);
  return {
    low, high,
    x: (time) => within((time - start) / (end - start || 1)),
    y: (value) => within((high - value) / (high - low)),
  };
}

function multiples(size, from, to, origin = 0) {
  const first = Math.ceil((from - origin) / size);
  return Array.from({ length: Math.floor((to - origin) / size) - first + 1 }, (_, n) => origin + (first + n) * size);
}

function axes({ start, end, format = String }, { x, y, low, high }) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 2));
  const rung = unit * [1, 2, 5, 10].find((times) => (high - low) / (unit * times) <= 5);
  const every = TICKS.find((seconds) => (end - start) / seconds <= 4.5) ?? end - start;
  const atMidnight = (time) => (time + utcOffset(start)) % 86400 === 0;
  return [
    multiples(rung, low, high).map((value) =>
      h("span", { class: "rung", "--y": y(value) }, format(+value.toPrecision(3)))),
    multiples(every, start, end, -utcOffset(start)).map((time) =>
      h("span", { class: "tick", "--x": x(time) }, when(time, atMidnight(time) ? "day" : "clock"))),
  ];
}

// Runs of sure points with no period missing between them.
function runs({ points, step }) {
  const found = [];
  for (const point of points.filter((one) => !one.unsure)) {
    if (found.length && (!step || point.time - found.at(-1).at(-1).time <= step)) found.at(-1).push(point);
    else found.push([point]);
  }
  return found;
}

function shapes(spec, { x, y }) {
  const { points, step = 0, bars, gaps = [], picked } = spec;
  const at = (point, margins = 0) => `${x(point.time + step / 2)} ${y(point.value + margins * (point.margin ?? 0))}`;
  const stretch = (kind, { start, end }) => x(end) > 0 && x(start) < 100
    && svg("rect", { class: kind, x: x(start), width: Math.max(0.3, x(end) - x(start)), height: 100 });
  const draw = (kind, parts) => svg("path", { class: kind, d: parts.join("") });
  const outline = (run) => [...run.map((point) => at(point, 1)), ...run.toReversed().map((point) => at(point, -1))];
  return svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    gaps.map((gap) => stretch("gap", gap)), picked && stretch("picked", picked),
    bars ? draw("bars", points.map(({ time, value }) => `M${x(time)} 100V${y(value)}H${x(time + 0.85 * step)}V100Z`)) : [
      draw("band", runs(spec).map((run) => `M${outline(run).join("L")}Z`)),
      draw("line", runs(spec).map((run) => `M${run.map((point) => at(point)).join("L")}h0`)),
      draw("line lone", runs(spec).filter((run) => run.length === 1).map(([point]) => `M${at(point)}h0`)),
      draw("line unsure", points.filter((point) => point.unsure).map((point) => `M${at(point)}h0`))]);
}

// A point has a `time`, a `value` and a `text` that says both; perhaps also a `margin` of error,
// or `unsure`. With `step`, it stands for the period that it starts. Hover, a tap or the arrow
// keys show its text, and a click or Enter gives it to `pick`.
export function chart(spec) {
  const { label, points, start, end, step = 0, level, marks = [], pick, hint = "", height = 160 } = spec;
  const scale = scales(spec);
  const current = points.find((point) => point.time === pointedAt.get(label));
  const show = (point) => pointedAt.set(label, point?.time);
  function nearest({ currentTarget, clientX }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const time = start + ((clientX - left) / width) * (end - start) - step / 2;
    return points.reduce((best, point) => (Math.abs(point.time - time) < Math.abs(best.time - time) ? point : best));
  }
  const point = changing((event) => show(nearest(event)));
  const onkeydown = changing((event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) show(points.at(current ? (points.indexOf(current) + by) % points.length : -1));
    else if (event.key === "Enter" && current) pick?.(current);
  });
  return h("div", { key: label, class: "chart", "--height": `${height}px` },
    h("p", { class: "readout" }, current?.text ?? hint),
    h("div", {
      class: "plot", role: "slider", tabindex: 0, "aria-label": label, "aria-valuetext": current?.text,
      "aria-valuenow": Math.max(0, points.indexOf(current)), "aria-valuemax": points.length - 1, onkeydown,
      onpointermove: (event) => nearest(event) !== current && point(event),
      onclick: changing((event) => {
        show(nearest(event));
        pick?.(nearest(event));
      }),
    },
    shapes(spec, scale), axes(spec, scale),
    level && h("span", { class: "threshold", "--y": scale.y(level.value) }, level.name),
    marks.map(({ time, name }) => h("span", { class: "mark", "--x": scale.x(time) }, name)),
    current && h("span", { class: "cursor", "--x": scale.x(current.time + step / 2), "--y": scale.y(current.value) })));
}
