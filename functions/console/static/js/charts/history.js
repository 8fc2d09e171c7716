// A score over time with its interval. The pointer, or the arrow keys, read single points.

import { fill, h, svg } from "../dom.js";
import { clock, DAY_MS, day, score, shortDay } from "../format.js";
import { frame, label, legend, placer } from "./frame.js";
import { range } from "./interval.js";

const HEIGHT = 250;
const LABEL_WIDTH = 110;

/** An event is `{at, kind, text}`, of the kind "version" or "adjustment". A first day is drawn by the clock. */
export function historyChart({ points: days, moments }, allEvents) {
  const isOneDay = moments.length > 0;
  const [unit, when] = isOneDay ? [1000, (at) => `${day(at)}, ${clock(at)} UTC`] : [DAY_MS, day];
  const timeOf = (at) => Date.parse(isOneDay ? at : at.slice(0, 10));
  const points = (isOneDay ? moments : days).map((it) => ({ ...it, time: timeOf(it.at ?? it.day) }));
  const last = points.length - 1;
  const events = allEvents
    .filter(({ at }) => at.slice(0, 10) >= days[0].day && at.slice(0, 10) <= days.at(-1).day)
    .map((it) => ({ ...it, time: timeOf(it.at) }));
  const times = [...points, ...events].map((it) => it.time);
  const start = Math.min(...times);
  const span = Math.max(...times) - start;
  const pointAfter = ({ time }) => points.find((it) => it.time >= time) ?? points[last];
  let x, y;
  let chosen = last;

  const marker = svg("g");
  const readout = h("span", { "aria-live": "polite" });
  const mark = (index) => {
    chosen = Math.max(0, Math.min(last, index));
    const point = points[chosen];
    const cx = x(point.time);
    fill(
      marker,
      svg("line.cursor", { x1: cx, x2: cx, y1: y(1), y2: y(0) }),
      svg("circle.point", { cx, cy: y(point.score), r: 5 }),
    );
    fill(
      readout,
      `${when(point.time)}: ${score(point.score)} (${range(point.interval)})`,
      point.reconstructed && ", reconstructed",
      events.filter((it) => pointAfter(it) === point).map((it) => [" · ", h("bdi", `${it.kind} ${it.text}`)]),
    );
  };

  const chart = svg("svg", {
    role: "img",
    tabindex: 0,
    "aria-label":
      `Score over time: ${score(points[0].score)} on ${when(points[0].time)}, ` +
      `${score(points[last].score)} on ${when(points[last].time)}. The arrow keys read each point.`,
    onpointermove(event) {
      const distances = points.map(({ time }) =>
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
    x = (time) => left + (span ? (time - start) / span : 0.5) * (right - left);
    y = upwards;
    const write = isOneDay ? clock : span > 365 * DAY_MS ? day : shortDay;
    const place = placer(left, right);
    fill(
      chart,
      grid,
      ticks(start, span, unit, right - left).map((time) =>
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
    points.some((it) => it.after_gap) && h("small", "The gap is history that was not replayed."),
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
  const along = (value) => run.map((point) => `${x(point.time)},${y(value(point))}`);
  const outline = [...along((it) => it.interval[1]), ...along((it) => it.interval[0]).reverse()];
  const line = along((it) => it.score);
  return [
    svg(run.length > 1 ? "polygon.band" : "polyline.range", { points: outline.join(" ") }),
    // The first point is doubled, so that a run of one point still shows as a dot.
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

/** Whole units of time, evenly spaced, as many as fit. */
function ticks(start, span, unit, width) {
  const step = Math.max(1, Math.ceil(span / unit / Math.max(1, Math.floor(width / LABEL_WIDTH)))) * unit;
  return Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => start + index * step);
}
