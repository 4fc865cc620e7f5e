export { Fault, type FaultKind } from '../domain/errors.ts';
export { openDubia } from './open-dubia.ts';
export { readImage } from './read-image.ts';
export type * from './types.ts';
