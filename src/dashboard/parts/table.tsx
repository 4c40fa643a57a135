/** A table that can be sorted and filtered, of which only the rows in sight exist. */
import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Entity, naturalOrder, tones } from "../data/estate.ts";
import { route } from "../data/route.ts";
import { Search, Select } from "./inputs.tsx";
import { useSize } from "./size.ts";
import { Empty } from "./states.tsx";
import { Badge, tally } from "./status.tsx";
import { EntityLink } from "./text.tsx";

export interface Column<Row> {
  readonly title: string;
  /** In pixels, at least. A column is left out, from the right, if there is no room for it. */
  readonly width: number;
  /** For sorting and filtering, and shown unless there is a `cell`. */
  text(row: Row): string;
  cell?(row: Row): ComponentChildren;
}

/** As in lists.css. */
const rowHeight = 42;
/** Beyond each edge, so that Tab and a quick scroll find rows there. */
const spareRows = 12;
const messageWidth = 200;

type Props<Row> = Readonly<{
  kind: "application" | "unit" | "machine";
  rows: readonly Row[];
  /** Those between the status and the message. */
  columns: readonly Column<Row>[];
  mark?(row: Row): ComponentChildren;
}>;

export function Table<Row extends Entity>({ kind, rows, columns: middle, mark }: Props<Row>) {
  const [query, setQuery] = useState(route.value.only);
  const [status, setStatus] = useState("");
  const [order, setOrder] = useState({ by: "Status", sign: 1 });
  const [top, setTop] = useState(0);
  const frame = useRef<HTMLElement>(null);
  const { width, height } = useSize(frame);

  const name: Column<Row> = {
    title: kind,
    width: kind === "machine" ? 130 : width < 600 ? 190 : 240,
    text: (row) => row.name,
    cell: (row) => [<EntityLink key="" kind={kind} name={row.name} />, mark?.(row)],
  };
  const state: Column<Row> = {
    title: "Status",
    width: kind === "machine" ? 180 : 145,
    text: (row) => row.status,
    cell: (row) => <Badge status={row.status} />,
  };
  const message: Column<Row> = { title: "Message", width: messageWidth, text: (row) => row.message };
  const all = [name, state, ...middle, message];
  let room = width - name.width - state.width - messageWidth;
  const fitting = middle.filter((column) => {
    room -= column.width;
    return room >= 0;
  });
  const columns = width < name.width + state.width + messageWidth ? [name, state] : [name, state, ...fitting, message];

  const sorted = useMemo(() => {
    const column = all.find(({ title }) => title === order.by) ?? name;
    const keyOf = (row: Row): string => (column === state ? `${tones.indexOf(row.tone)}` : "") + column.text(row);
    return rows
      .map((row) => ({ row, key: keyOf(row), text: all.map(({ text }) => text(row).toLowerCase()).join("\n") }))
      .sort((a, b) =>
        a.key === b.key ? naturalOrder(a.row.name, b.row.name) : order.sign * naturalOrder(a.key, b.key),
      );
  }, [rows, order]);
  const shown = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/);
    return sorted.filter(
      ({ row, text }) => (!status || row.status === status) && words.every((word) => text.includes(word)),
    );
  }, [sorted, query, status]);
  const statuses = useMemo(() => tally(rows).map((each) => each.status), [rows]);

  const inSight = Math.ceil(height / rowHeight) + 2 * spareRows;
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight) - spareRows, shown.length - inSight));
  const slice = shown.slice(first, first + inSight);
  const fromTop =
    <T,>(set: (value: T) => void) =>
    (value: T): void => {
      set(value);
      frame.current?.scrollTo({ top: 0 });
    };
  const sortBy = fromTop((by: string) => setOrder({ by, sign: by === order.by ? -order.sign : 1 }));
  const choices = [...new Set(["", ...statuses, status])].map((each) => [each, each || "Any status"] as const);
  return (
    <div class="card fill">
      <div class="toolbar">
        <Search label={`Filter ${kind}s`} value={query} onChange={fromTop(setQuery)} />
        <Select label="Status" options={choices} value={status} onChange={fromTop(setStatus)} />
        <span class="muted end" role="status">
          {shown.length.toLocaleString()} of {rows.length.toLocaleString()}
        </span>
      </div>
      <section
        class="scroller"
        aria-label={`${kind}s`}
        ref={frame}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      >
        <table class="rows" aria-rowcount={shown.length + 1}>
          <thead>
            <tr aria-rowindex={1}>
              {columns.map(({ title, width }, i) => (
                <th
                  key={title}
                  style={{ width: i < columns.length - 1 ? `${width}px` : "auto" }}
                  aria-sort={title !== order.by ? undefined : order.sign > 0 ? "ascending" : "descending"}
                >
                  <button type="button" onClick={() => sortBy(title)}>
                    {title}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody class="spacer" style={{ height: `${first * rowHeight}px` }} />
          <tbody>
            {slice.map(({ row }, i) => (
              <tr key={row.name} aria-rowindex={first + i + 2}>
                {columns.map(({ title, text, cell }) => (
                  <td key={title} title={text(row)}>
                    {cell ? cell(row) : text(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tbody class="spacer" style={{ height: `${(shown.length - first - slice.length) * rowHeight}px` }} />
        </table>
        {shown.length === 0 && <Empty icon="search" title={`No ${kind} matches`} />}
      </section>
    </div>
  );
}
