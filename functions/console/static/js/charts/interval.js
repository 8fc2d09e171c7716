// A score as a dot on its interval, on a scale from 0 to 1 that stretches to any width.

import { svg } from "../dom.js";
import { score } from "../format.js";

export const TICKS = [0, 0.25, 0.5, 0.75, 1];

const at = (value) => `${value * 100}%`;

export const range = ([low, high]) => `${score(low)} to ${score(high)}`;

export function intervalBar({ score: value, interval, expired, trend }, name = "Score") {
  const tone = expired ? "neutral" : trend === "degrading" ? "bad" : "accent";
  return svg(
    `svg.interval.${tone}`,
    { role: "img", "aria-label": `${name} ${score(value)}, 90% interval ${range(interval)}` },
    TICKS.map((tick) => svg("line.grid-line", { x1: at(tick), x2: at(tick), y1: 0, y2: 24 })),
    svg("line.grid-line", { x1: 0, x2: "100%", y1: 12, y2: 12 }),
    svg("line.range", { x1: at(interval[0]), x2: at(interval[1]), y1: 12, y2: 12 }),
    svg("circle.point", { cx: at(value), cy: 12, r: 6 }),
  );
}

export const intervalAxis = (name = "Score") =>
  svg(
    "svg.interval",
    { role: "img", "aria-label": `${name} and its 90% interval, from 0 to 1` },
    TICKS.map((tick) => svg("text.axis", { x: at(tick), y: 16, "text-anchor": "middle" }, tick)),
  );
