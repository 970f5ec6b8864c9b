/** Run the real Claude Code, and Tandem on top of it, with no login and no network. */
export { type ScriptedModel, type ScriptedModelOptions, startModel } from './model/model.ts';
export type { ContentBlock, MessagesBody, ModelRequest, ToolResult } from './model/request.ts';
export * from './model/script.ts';
export { createScratchHome, type ScratchHome, type ScratchHomeOptions } from './scratch-home.ts';
