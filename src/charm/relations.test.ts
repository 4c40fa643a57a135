import { expect, test } from "vitest";
import { charmOf, refusalOf } from "../../test/support/charm-fixtures.ts";
import { formatEnd, matchEndpoints, parseRelationEnd } from "./relations.ts";

const charms = {
  web: charmOf("name: web\nrequires: {db: sql}\nprovides: {logs: logs}\npeers: {ring: ring}"),
  db: charmOf("name: db\nprovides: {main: sql, admin: sql}\npeers: {ring: ring}"),
  spy: charmOf(
    "name: spy\nsubordinate: true\nrequires: {juju-info: {interface: juju-info, scope: container}, logs: logs}",
  ),
  tail: charmOf("name: tail\nrequires: {logs: {interface: logs, scope: container}}"),
};

function match(texts) {
  const [a, b] = texts.map(parseRelationEnd).map((end) => ({ ...end, charm: charms[end.application] }));
  const { provider, requirer } = matchEndpoints(a, b);
  return `${formatEnd(provider)} ${formatEnd(requirer)}`;
}

test.each([
  ["web", "db:admin", "db:admin web:db"],
  ["web", "spy", "web:logs spy:logs"],
  ["db", "spy", "db:juju-info spy:juju-info"],
])("%s and %s match in either order", (a, b, expected) => {
  expect([match([a, b]), match([b, a])]).toEqual([expected, expected]);
});

test.each([
  ["web", "db", /ambiguous relation.*"web:db db:main" or "web:db db:admin"/],
  ["web:logs", "db", /no relations found.*web:logs provides "logs"; db:main provides "sql"/],
  ["web:ring", "db:ring", "no relations found"],
  ["web", "tail", "must be a subordinate"],
  ["web", "db:amdin", 'did you mean "admin"?'],
  ["web:db", "web:logs", "to itself"],
  ["web:", "db", "not one end"],
  ["web/0", "db", "not one end"],
])("%s and %s are refused", (a, b, expected) => {
  expect(refusalOf(() => match([a, b]))).toMatch(expected);
});
