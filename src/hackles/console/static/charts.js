// Sparklines and time charts, as SVG.

import { h, svg, when } from "./dom.js";

const TICKS = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 10080, 43200, 172800].map((m) => 60 * m);

export function sparkline(values, threshold) {
  const [width, height, top] = [120, 36, Math.max(1.4 * threshold, ...values)];
  const y = (value) => (height - 3 - ((Math.max(value, -1) + 1) / (top + 1)) * (height - 6)).toFixed(1);
  const points = [0, ...values].map((v, n) => `${((n / (values.length || 1)) * width).toFixed(1)},${y(v)}`);
  return svg("svg", { class: "spark", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    svg("line", { class: "level", x2: width, y1: y(threshold), y2: y(threshold) }),
    svg("polyline", { class: "line", points: points.join(" ") }));
}

function niceStep(range) {
  const unit = 10 ** Math.floor(Math.log10(range / 2));
  return unit * [1, 2, 5, 10].find((times) => range / (unit * times) <= 4);
}

// `points` are [time, value]. The line breaks where two lie more than `step` apart.
export function chart({ label, points, start, end, step = Infinity, level, marks = [], gaps = [],
  height = 180, bars = false }) {
  const box = h("div", { class: "chart", "--height": `${height}px` });
  const high = points.reduce((most, [, value]) => Math.max(most, value), level?.value ?? 0) * 1.1 || 1;
  const low = points.reduce((least, [, value]) => Math.min(least, value), 0);

  function draw(width) {
    const [left, right, bottom] = [38, width - 8, height - 22];
    const along = (time) => Math.min(1, Math.max(0, (time - start) / (end - start || 1)));
    const x = (time) => left + along(time) * (right - left);
    const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - 8);
    const parts = [];
    for (let rung = niceStep(high - low), v = Math.ceil(low / rung) * rung; v <= high; v += rung) {
      parts.push(svg("line", { class: "rule", x1: left, x2: right, y1: y(v), y2: y(v) }),
        svg("text", { x: left - 6, y: y(v) + 4, "text-anchor": "end" }, String(+v.toPrecision(3))));
    }
    const every = TICKS.find((seconds) => (end - start) / seconds <= width / 90) ?? end - start;
    const offset = 60 * new Date(1000 * start).getTimezoneOffset();
    for (let time = Math.ceil((start - offset) / every) * every + offset; time <= end; time += every) {
      const anchor = x(time) > right - 25 ? "end" : "middle";
      parts.push(svg("text", { x: x(time), y: height - 4, "text-anchor": anchor },
        when(time, every >= 86400 ? "day" : "clock")));
    }
    for (const gap of gaps.filter((one) => one.end >= start && one.start <= end)) {
      const size = { x: x(gap.start), width: Math.max(2, x(gap.end) - x(gap.start)), height: bottom };
      parts.push(svg("rect", { class: "gap", ...size }, svg("title", {}, "Comments may be missing")));
    }
    const path = points.map(([time, value], n) => {
      const at = `${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
      if (bars) return `M${at}V${bottom}H${Math.max(x(time) + 1, x(time + step) - 1)}V${y(value)}Z`;
      return n && time - points[n - 1][0] <= step ? `L${at}` : `M${at}h0`;
    });
    parts.push(svg("path", { class: bars ? "bars" : "line", d: path.join("") }));
    if (level) {
      parts.push(svg("line", { class: "level", x1: left, x2: right, y1: y(level.value), y2: y(level.value) }),
        svg("text", { class: "note", x: left + 4, y: y(level.value) - 5 }, level.name));
    }
    for (const { time, name } of marks) {
      parts.push(svg("line", { class: "mark", x1: x(time), x2: x(time), y2: bottom }),
        svg("text", { class: "note", x: x(time) - 5, y: 12, "text-anchor": "end" }, name));
    }
    box.replaceChildren(svg("svg", { width, height, role: "img", "aria-label": label }, parts));
  }

  const watcher = new ResizeObserver(() => (box.isConnected ? draw(box.clientWidth) : watcher.disconnect()));
  watcher.observe(box);
  return box;
}
