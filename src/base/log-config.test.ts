import { expect, test } from "vitest";
import { logLevels } from "./log.ts";
import { LoggingConfig } from "./log-config.ts";

test.each([
  ["", "<root>=INFO"],
  ["debug", "<root>=DEBUG"],
  [" Unit = warn ;\r\n<root>=ERROR;", "<root>=ERROR;unit=WARNING"],
  ["unit=DEBUG:#http=TRACE;unit=ERROR", "<root>=INFO;unit=ERROR;#http=TRACE"],
])("reads %j as %s", (text, stored) => {
  expect(new LoggingConfig(text).toString()).toBe(stored);
});

test.each([
  ["", "unit.web/0.juju-log", "INFO"],
  ["unit=DEBUG", "unit.web/0.juju-log", "DEBUG"],
  ["unit=DEBUG", "juju.agent", "INFO"],
  ["unit.web/0=ERROR;unit=TRACE", "unit.web/0.install", "ERROR"],
  ["unit.web/1=DEBUG", "unit.web/10.install", "INFO"],
  ["unit.web=DEBUG", "unit.web/10.install", "DEBUG"],
  ["#http=DEBUG;juju=ERROR", "juju.provider.lxd.http", "DEBUG"],
  ["#http=DEBUG;juju=ERROR", "juju.provider.lxd", "ERROR"],
  ["#http=DEBUG;juju.provider.lxd.http=INFO", "juju.provider.lxd.http", "INFO"],
])("%j keeps %s from %s up", (text, module, lowest) => {
  const config = new LoggingConfig(text);
  expect(logLevels.filter((level) => config.keeps(level, module))).toEqual(logLevels.slice(logLevels.indexOf(lowest)));
});

test.each([
  ["unit=DEBGU", '"DEBGU" is not a level', 'did you mean "DEBUG"?'],
  ["unit", '"unit" is not a level', "choose from: TRACE"],
  ["unit=", '"" is not a level', "choose from: TRACE"],
  ["=INFO", '"" is not a module', "<root>"],
  ["juju.*=INFO", '"juju.*" is not a module', "dotted name"],
  ["#htp=INFO", '"#htp" is not a label', 'did you mean "#http"?'],
  ["<root>=INFO,unit=DEBUG", "is not NAME=LEVEL", 'put ";" between'],
  [Array.from({ length: 101 }, (_, i) => `m${i}=INFO`).join(";"), "more than 100 names", "parent"],
])("refuses case %#", (text, message, hint) => {
  const error = { code: "invalid", message: expect.stringContaining(message), hint: expect.stringContaining(hint) };
  expect(() => new LoggingConfig(text)).toThrow(expect.objectContaining(error));
});

test("warns of a label of Juju's that no line has", () => {
  expect(new LoggingConfig("#http=DEBUG;#cmr=DEBUG").warnings).toEqual([expect.stringContaining("#cmr has no effect")]);
});
