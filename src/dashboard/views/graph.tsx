/** Applications and their relations. Pointing at one, or tabbing to it, brings out its neighbours. */
import { useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../base/names.ts";
import { type Application, type Estate, groupBy, type Relation } from "../data/estate.ts";
import { arrange, type BoxSize, leastScale, pathOf } from "../data/layout.ts";
import { href } from "../data/route.ts";
import { Icon, IconButton } from "../parts/icon.tsx";
import { Search } from "../parts/inputs.tsx";
import { useSize } from "../parts/size.ts";
import { describeTally, Meter } from "../parts/status.tsx";

const mostRoomy = 16;
const margin = 24;

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = "600 14px system-ui, sans-serif";

/** Wide enough for its name, within reason. Widths are even, so that centres are whole numbers. */
function sized(least: number, height: number): BoxSize {
  const needed = (name: string): number => 2 * Math.ceil((ruler?.measureText(name).width ?? 0) / 2) + 28;
  return { widthOf: (name) => Math.min(260, Math.max(least, needed(name))), height };
}

const boxes = { roomy: sized(184, 74), compact: sized(136, 46) };

const pairOf = ({ from, to }: Pick<Relation, "from" | "to">): string => [from, to].sort().join(" ");

export function Graph({ estate: { applications, relations } }: { estate: Estate }) {
  const frame = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState<number>();
  const [pointed, setPointed] = useState<string>();
  const [query, setQuery] = useState("");
  const room = Math.max(0, useSize(frame).width - 2 * margin);
  const style = applications.length <= mostRoomy && room >= 600 ? "roomy" : "compact";
  const box = boxes[style];

  const byName = new Map(applications.map((application) => [application.name, application]));
  const between = groupBy(
    relations.filter(({ from, to }) => from !== to && byName.has(from) && byName.has(to)),
    pairOf,
  );
  const links = [...between.values()].flatMap(([first]) => (first ? { from: first.from, to: first.to } : []));
  // Only a change of shape moves anything: a status does not, nor each pixel of a resize.
  const step = Math.floor(room / 50) * 50;
  const shape = JSON.stringify([[...byName.keys()], links, step]);
  const drawing = useMemo(() => arrange(room > 0 ? [...byName.keys()] : [], room > 0 ? links : [], box, step), [shape]);
  const fitting = Math.min(1, room / drawing.width);
  const scale = zoom ?? Math.max(leastScale, fitting);

  const focus = pointed !== undefined && byName.has(pointed) ? pointed : undefined;
  const near = new Set(links.flatMap(({ from, to }) => (from === focus || to === focus ? [from, to] : [])));
  const isLit = (name: string): boolean =>
    focus === undefined ? name.includes(query.trim().toLowerCase()) : name === focus || near.has(name);
  const zoomBy = (factor: number): void => setZoom(Math.min(1.6, Math.max(0.2, scale * factor)));
  const drag = ({ buttons, pointerType, movementX, movementY, target }: PointerEvent): void => {
    if (buttons !== 1 || pointerType !== "mouse" || (target as Element).closest("a")) return;
    frame.current?.scrollBy(-movementX, 0);
    frame.current?.closest("main")?.scrollBy(0, -movementY);
  };
  return (
    <section class="card graph" aria-label="Applications and relations">
      <header class="toolbar">
        <Search label="Find an application" value={query} onChange={setQuery} />
        <span class="muted end legend">Arrows point to the provider</span>
        <div class="row">
          <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(0.8)} />
          <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(1.25)} />
          <IconButton
            icon="fit"
            label="Fit to the width"
            onClick={() => setZoom(fitting < leastScale ? fitting : undefined)}
          />
        </div>
      </header>
      <div class="canvas" ref={frame} onPointerMove={drag}>
        <div class="extent" style={{ width: `${drawing.width * scale}px`, height: `${drawing.height * scale}px` }}>
          <div class={`drawing ${style}`} style={{ transform: `scale(${scale})` }}>
            <svg width={drawing.width} height={drawing.height} aria-hidden="true">
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="8"
                markerHeight="8"
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0 0.5L8 4L0 7.5z" />
              </marker>
              {drawing.lines.map((line) => {
                const rows = between.get(pairOf(line)) ?? [];
                const isNear = line.from === focus || line.to === focus;
                const look = isNear ? "lit" : focus !== undefined || query ? "dim" : "";
                return (
                  <path
                    key={pairOf(line)}
                    class={`line ${rows[0]?.type} ${look}`}
                    d={pathOf(line)}
                    marker-end="url(#arrow)"
                  >
                    <title>
                      {rows.map((row) => `${row.requirer} → ${row.provider} (${row.interface})`).join("\n")}
                    </title>
                  </path>
                );
              })}
            </svg>
            {drawing.boxes
              .toSorted((a, b) => a.x - b.x || a.y - b.y)
              .map(({ name, x, y, width }) => {
                const application = byName.get(name);
                const [point, leave] = [() => setPointed(name), () => setPointed(undefined)];
                return (
                  application && (
                    <a
                      key={name}
                      class={`box ${application.tone} ${isLit(name) ? "" : "dim"}`}
                      href={href({ open: `application ${name}` })}
                      title={[name, application.message, describeTally(application.units)].filter(Boolean).join("\n")}
                      style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${box.height}px` }}
                      onPointerEnter={point}
                      onPointerLeave={leave}
                      onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && point()}
                      onBlur={leave}
                    >
                      <Box application={application} />
                    </a>
                  )
                );
              })}
          </div>
        </div>
      </div>
    </section>
  );
}

function Box({ application: { name, status, units, detail } }: { application: Application }) {
  return (
    <>
      <span class="row">
        <strong class="clip grow">{name}</strong>
      </span>
      <span class="row small">
        <span class="state clip grow">{status}</span>
        {detail.exposed && <Icon name="exposed" />}
        <span class="muted clip">{count(units.length, "unit")}</span>
      </span>
      <Meter of={units} />
    </>
  );
}
