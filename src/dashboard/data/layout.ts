/** Where the graph's boxes and lines go. Each group of related applications is laid out alone, and the groups are packed. */
import { Graph, layout } from "@dagrejs/dagre";
import { groupBy } from "./estate.ts";

export type Point = Readonly<{ x: number; y: number }>;
export type Link = Readonly<{ from: string; to: string }>;
export type Size = Readonly<{ width: number; height: number }>;

export type BoxSize = Readonly<{ widthOf(name: string): number; height: number }>;

export interface Drawing extends Size {
  /** The top left corner of each. */
  readonly boxes: readonly (Point & Readonly<{ name: string; width: number }>)[];
  readonly lines: readonly (Link & Readonly<{ points: readonly Point[]; downward: boolean }>)[];
}

/** Past these, routing takes seconds, and a group is drawn as a grid. */
export const mostRouted = { boxes: 150, lines: 400 };
/** The graph scrolls rather than shrink its text further. */
export const leastScale = 0.8;
const gap = 20;

export function arrange(names: readonly string[], links: readonly Link[], box: BoxSize, room: number): Drawing {
  const groupOf = new Map(names.map((name) => [name, [name]]));
  for (const { from, to } of links) {
    const [a = [], b = []] = [groupOf.get(from), groupOf.get(to)];
    if (a === b) continue;
    const [larger, smaller] = a.length >= b.length ? [a, b] : [b, a];
    larger.push(...smaller);
    for (const name of smaller) groupOf.set(name, larger);
  }
  const linksOf = groupBy(links, ({ from }) => groupOf.get(from));
  const groups = [...new Set(groupOf.values())].sort((a, b) => b.length - a.length);
  return pack(
    groups.map((group) => draw(group.toSorted(), linksOf.get(group) ?? [], box, room)),
    room,
  );
}

function draw(names: readonly string[], links: readonly Link[], box: BoxSize, room: number): Drawing {
  if (links.length === 0 || names.length > mostRouted.boxes || links.length > mostRouted.lines)
    return grid(names, links, box, room);
  const across = route(names, links, box, false);
  if (across.width * leastScale <= room) return across;
  const down = route(names, links, box, true);
  return down.width < across.width ? down : across;
}

function route(names: readonly string[], links: readonly Link[], box: BoxSize, downward: boolean): Drawing {
  const spacing = { nodesep: names.length <= 12 ? 24 : 10, edgesep: 4, ranksep: downward ? 44 : 68 };
  const graph = new Graph().setGraph({ rankdir: downward ? "TB" : "LR", ...spacing });
  // The prefix keeps a name such as "constructor" from being taken for a property.
  for (const name of names) graph.setNode(`=${name}`, { width: box.widthOf(name), height: box.height });
  const ends = groupBy(
    links.flatMap(({ from, to }) => [from, to]),
    String,
  );
  for (const { from, to } of links) {
    // A hub's lines cross others anyway. Those that belong to one pair should be short and straight.
    const busiest = Math.max(ends.get(from)?.length ?? 1, ends.get(to)?.length ?? 1);
    graph.setEdge(`=${from}`, `=${to}`, { weight: Math.ceil(12 / busiest) });
  }
  layout(graph);
  const centre = (name: string): Point => graph.node(`=${name}`);
  const along = downward ? "y" : "x";
  const ranks = groupBy(names, (name) => centre(name)[along]);
  const depthAt = (point: Point): number =>
    downward ? box.height : Math.max(0, ...(ranks.get(point.x) ?? []).map(box.widthOf));
  const sideOf = (point: Point, sign: number): Point => ({
    x: point.x,
    y: point.y,
    [along]: point[along] + (sign * depthAt(point)) / 2,
  });
  const lines = links.map(({ from, to }) => {
    const sign = Math.sign(centre(to)[along] - centre(from)[along]);
    // Every other point is in a rank of boxes, which the line crosses straight, so that it touches none of them.
    const passes: Point[] = graph.edge(`=${from}`, `=${to}`).points.slice(1, -1);
    const crossings = passes.flatMap((point, i) => (i % 2 === 1 ? [sideOf(point, -sign), sideOf(point, sign)] : []));
    return { from, to, downward, points: [sideOf(centre(from), sign), ...crossings, sideOf(centre(to), -sign)] };
  });
  const boxes = names.map((name) => {
    const width = downward ? box.widthOf(name) : depthAt(centre(name));
    return { name, width, x: centre(name).x - width / 2, y: centre(name).y - box.height / 2 };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes, lines };
}

function grid(names: readonly string[], links: readonly Link[], box: BoxSize, room: number): Drawing {
  const size = { width: Math.max(...names.map(box.widthOf)), height: box.height };
  const packed = pack(
    names.map((name) => ({ ...size, boxes: [{ name, width: size.width, x: 0, y: 0 }], lines: [] })),
    room,
  );
  const centres = new Map(
    packed.boxes.map(({ name, x, y }) => [name, { x: x + size.width / 2, y: y + box.height / 2 }]),
  );
  const lines = links.map((link) => {
    return { ...link, downward: false, points: [link.from, link.to].flatMap((name) => centres.get(name) ?? []) };
  });
  return { ...packed, lines };
}

/** In rows, as words are. */
function pack(parts: readonly Drawing[], room: number): Drawing {
  const limit = Math.max(room, ...parts.map(({ width }) => width));
  let [x, y, width, height] = [0, 0, 0, 0];
  let rowHeight = 0;
  const placed = parts.map((part) => {
    // A lone box beside a tall group would leave a hole under it, and seem to belong to it.
    if (x > 0 && (x + part.width > limit || part.height < rowHeight / 2))
      [x, y, rowHeight] = [0, height + (rowHeight > part.height ? 2 * gap : gap), 0];
    const [left, top] = [x, y];
    const move = <T extends Point>(point: T): T => ({ ...point, x: point.x + left, y: point.y + top });
    [width, height] = [Math.max(width, x + part.width), Math.max(height, y + part.height)];
    [x, rowHeight] = [x + part.width + gap, Math.max(rowHeight, part.height)];
    return {
      boxes: part.boxes.map(move),
      lines: part.lines.map((line) => ({ ...line, points: line.points.map(move) })),
    };
  });
  return { width, height, boxes: placed.flatMap(({ boxes }) => boxes), lines: placed.flatMap(({ lines }) => lines) };
}

/** Curves that leave and reach each point along the direction of the ranks. */
export function pathOf({ points, downward }: Drawing["lines"][number]): string {
  const steps = points.map(({ x, y }, i) => {
    const last = points[i - 1];
    if (!last) return `M${x} ${y}`;
    const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
    return downward ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}` : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`;
  });
  return steps.join("");
}
