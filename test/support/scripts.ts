import { type ModelRequest, text } from '../../src/testing/index.ts';

/** A model that says the same to everything. */
export const pong = () => [text('pong')];

/** A model that repeats what it is told. */
export const echo = ({ prompt }: ModelRequest) => [text(`Heard: ${prompt}`)];
