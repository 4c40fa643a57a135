/** The package's export. All that is named here is a promise to programs: see docs/library.md. */
export type { NewModel } from "../admin/add-model.ts";
export type { Reporter } from "../admin/reporter.ts";
export { type ErrorCode, GrigriError, hasCode, type Problem } from "../base/errors.ts";
export type { LogEntry } from "../base/log.ts";
export type { RemovalReport, Teardown } from "../client/destroy-model.ts";
export type { Call, CallParams, Stream, StreamParams } from "../protocol/operations.ts";
export type { CallResults, Changed, ModelInfo, Progress, StreamEvents } from "../protocol/results.ts";
export type { StatusDocument } from "../protocol/status.ts";
export type { OperationReport } from "../protocol/tasks.ts";
export { type BootstrapOptions, bootstrap, type ClientOptions, type Controller, connect } from "./controller.ts";
export type { DeployOptions, Settings } from "./deploy.ts";
export type { Model, ModelCall, ModelParams } from "./model.ts";
