/** Cost against size, as an SVG with logarithmic axes, on which growth in proportion is a straight line. */
import type { Life } from "./life.ts";

const panels: readonly Readonly<{ title: string; of(life: Life): number }>[] = [
  { title: "Deploy (s)", of: (life) => life.deployMs / 1000 },
  { title: "Full status (s)", of: (life) => life.statusMs / 1000 },
  { title: "Teardown (s)", of: (life) => life.teardownMs / 1000 },
  { title: "Peak memory (MB)", of: (life) => life.peakMegabytes },
];

const panel = { width: 420, height: 250, left: 56, right: 36, top: 44, bottom: 34 };
const [ink, faint, blue] = ["#24292f", "#8c959f", "#0969da"];

const label = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en-US");
const text = (x: number, y: number, anchor: string, words: string, more = ""): string =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" text-anchor="${anchor}" ${more}>${words}</text>`;
const line = (points: readonly (readonly [number, number])[], style: string): string =>
  `<polyline points="${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ")}" fill="none" ${style}/>`;

function scale(least: number, most: number, from: number, to: number): (value: number) => number {
  return (value) => from + ((to - from) * Math.log(value / least)) / Math.log(most / least);
}

function draw({ title, of }: (typeof panels)[number], all: readonly Life[]): string[] {
  const lives = all.filter((life) => !Number.isNaN(of(life)));
  const sizes = lives.map(({ units }) => units);
  const [smallest, largest, values] = [Math.min(...sizes), Math.max(...sizes), lives.map(of)];
  const last = values[sizes.indexOf(largest)] ?? 1;
  const proportional = (last * smallest) / largest;
  const lowest = Math.floor(Math.log10(Math.min(proportional, ...values)));
  const highest = Math.ceil(Math.log10(Math.max(...values)));
  const [right, bottom] = [panel.width - panel.right, panel.height - panel.bottom];
  const x = scale(smallest, largest, panel.left + 24, right);
  const y = scale(10 ** lowest, 10 ** highest, bottom, panel.top);
  const decades = Array.from({ length: highest - lowest + 1 }, (_, index) => 10 ** (lowest + index));
  const point = (life: Life): [number, number] => [x(life.units), y(of(life))];
  return [
    text(panel.left, 20, "start", title, 'font-weight="bold"'),
    ...decades.flatMap((value) => [
      line(
        [
          [panel.left, y(value)],
          [right, y(value)],
        ],
        'stroke="#e6e8eb"',
      ),
      text(panel.left - 6, y(value) + 4, "end", label(value), `fill="${faint}"`),
    ]),
    line(
      [
        [x(smallest), y(proportional)],
        [x(largest), y(last)],
      ],
      `stroke="${faint}" stroke-dasharray="4 4"`,
    ),
    line(lives.map(point), `stroke="${blue}" stroke-width="2"`),
    ...lives.flatMap((life) => {
      const [across, down] = point(life);
      return [
        `<circle cx="${across.toFixed(1)}" cy="${down.toFixed(1)}" r="3.5" fill="${blue}"/>`,
        text(across, down - 9, "middle", label(of(life))),
        text(across, bottom + 18, "middle", label(life.units), `fill="${faint}"`),
      ];
    }),
  ];
}

/** At least two lives, smallest first. */
export function plot(lives: readonly Life[], conditions: string): string {
  const [width, height] = [2 * panel.width, 2 * panel.height + 50];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="13" fill="${ink}">`,
    "<title>Cost against size</title>",
    `<rect width="${width}" height="${height}" fill="white"/>`,
    ...panels.flatMap((each, index) => [
      `<g transform="translate(${(index % 2) * panel.width} ${Math.floor(index / 2) * panel.height})">`,
      ...draw(each, lives),
      "</g>",
    ]),
    text(
      width / 2,
      height - 32,
      "middle",
      "Units across. Both axes are logarithmic, and a dashed line is cost in proportion to size.",
    ),
    text(width / 2, height - 12, "middle", conditions, `fill="${faint}"`),
    "</svg>\n",
  ].join("\n");
}
