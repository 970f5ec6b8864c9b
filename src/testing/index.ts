/** Run the real Claude Code, and Tandem on top of it, with no login and no network. */
export type { Card } from '../model/cards.ts';
export type { PublicEvent as SessionEvent } from '../terminal/chat/json-events.ts';
export { driveSession } from './driver/driver.ts';
export type { HookRun } from './driver/hook-runs.ts';
export type { DrivenCard, DrivenTurn, Driver, DriverOptions } from './driver/types.ts';
export { type ScriptedModel, type ScriptedModelOptions, startModel } from './model/model.ts';
export type { ContentBlock, MessagesBody, ModelRequest, ToolResult } from './model/request.ts';
export * from './model/script.ts';
export { createScratchHome, type ScratchHome, type ScratchHomeOptions } from './scratch-home.ts';
