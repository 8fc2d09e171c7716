// A score over time with its interval. The pointer, or the arrow keys, read single days.

import { fill, h, svg } from "../dom.js";
import { DAY_MS, day, score, shortDay } from "../format.js";
import { frame, label, legend, placer } from "./frame.js";
import { range } from "./interval.js";

const HEIGHT = 250;
const LABEL_WIDTH = 110;

/** An event is `{at, kind, text}`, of the kind "version" or "adjustment". */
export function historyChart(points, allEvents) {
  const times = points.map((point) => Date.parse(point.day));
  const last = points.length - 1;
  const span = times[last] - times[0];
  const events = allEvents
    .map((it) => ({ ...it, time: Date.parse(it.at.slice(0, 10)) }))
    .filter(({ time }) => time >= times[0] && time <= times[last]);
  let x, y;
  let chosen = last;

  const marker = svg("g");
  const readout = h("span", { "aria-live": "polite" });
  const mark = (index) => {
    chosen = Math.max(0, Math.min(last, index));
    const point = points[chosen];
    const cx = x(times[chosen]);
    fill(
      marker,
      svg("line.cursor", { x1: cx, x2: cx, y1: y(1), y2: y(0) }),
      svg("circle.point", { cx, cy: y(point.score), r: 5 }),
    );
    fill(
      readout,
      `${day(point.day)}: ${score(point.score)} (${range(point.interval)})`,
      point.reconstructed && ", reconstructed",
      events
        .filter((it) => it.time === times[chosen])
        .map((it) => [" · ", h("bdi", `${it.kind} ${it.text}`)]),
    );
  };

  const chart = svg("svg", {
    role: "img",
    tabindex: 0,
    "aria-label":
      `Score over time: ${score(points[0].score)} on ${day(points[0].day)}, ` +
      `${score(points[last].score)} on ${day(points[last].day)}. The arrow keys read each day.`,
    onpointermove(event) {
      const distances = times.map((time) =>
        Math.abs(x(time) + chart.getBoundingClientRect().left - event.clientX),
      );
      mark(distances.indexOf(Math.min(...distances)));
    },
    onkeydown(event) {
      const index = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
      if (index === undefined) return;
      event.preventDefault();
      mark(index);
    },
  });

  const draw = ({ left, right, y: upwards, grid }) => {
    x = (time) => left + (span ? (time - times[0]) / span : 0.5) * (right - left);
    y = upwards;
    const write = span > 365 * DAY_MS ? day : shortDay;
    const place = placer(left, right);
    fill(
      chart,
      grid,
      dateTicks(times[0], span, right - left).map((time) =>
        svg(
          "text.axis",
          { x: x(time), y: HEIGHT - 6, "text-anchor": x(time) > right - 40 ? "end" : "middle" },
          write(time),
        ),
      ),
      unbroken(points).map((run) => curve(run, x, y)),
      events.map((it) => eventMark(it, x(it.time), y, place)),
      marker,
    );
    mark(chosen);
  };

  const has = (kind) => events.some((it) => it.kind === kind);
  const key = legend([
    ["stroke", "Score"],
    ["area", "90% interval"],
    has("version") && ["version", "New version"],
    has("adjustment") && ["adjustment", "Adjustment"],
  ]);
  return h(
    "figure.chart.accent",
    frame(chart, HEIGHT, draw),
    h("figcaption", key, readout),
    points.some((it) => it.after_gap) && h("small", "The gap is imported history that was not replayed."),
  );
}

/** The runs of points between which the score is known. */
function unbroken(points) {
  const runs = [];
  for (const point of points) {
    if (point.after_gap || !runs.length) runs.push([]);
    runs.at(-1).push(point);
  }
  return runs;
}

function curve(run, x, y) {
  const along = (value) => run.map((point) => `${x(Date.parse(point.day))},${y(value(point))}`);
  const outline = [...along((it) => it.interval[1]), ...along((it) => it.interval[0]).reverse()];
  const line = along((it) => it.score);
  return [
    svg("polygon.band", { points: outline.join(" ") }),
    // The first point is doubled, so that a run of one day still shows as a dot.
    svg("polyline.curve", { points: [line[0], ...line].join(" ") }),
  ];
}

function eventMark({ at, kind, text }, x, y, place) {
  const title = svg("title", `${day(at)}: ${kind} ${text}`);
  if (kind === "adjustment") return svg("path.adjustment", { d: `M${x},${y(0) - 10}l6,10h-12z` }, title);
  const name = label(text, 14);
  const spot = place(
    [x - name.width / 2, x, x - name.width].map((start) => ({ x: start, y: 0, width: name.width })),
  );
  return svg(
    "g.version",
    title,
    svg("line", { x1: x, x2: x, y1: y(1) - 4, y2: y(0) }),
    spot &&
      svg("text.label", { x: spot.x + spot.width / 2, y: y(1) - 9, "text-anchor": "middle" }, name.text),
  );
}

/** Whole days, evenly spaced, as many as fit. */
function dateTicks(start, span, width) {
  const step = Math.max(1, Math.ceil(span / DAY_MS / Math.max(1, Math.floor(width / LABEL_WIDTH)))) * DAY_MS;
  return Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => start + index * step);
}
