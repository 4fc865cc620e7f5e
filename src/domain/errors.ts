/** Why a request cannot be met. The CLI turns it into an exit status and the server into an HTTP status. */
export type FaultKind =
  | 'usage'
  | 'input'
  | 'limit'
  | 'missing'
  | 'gone'
  | 'stale'
  | 'conflict'
  | 'forbidden'
  | 'unsupported'
  | 'remote'
  | 'busy'
  | 'system';

/**
 * An expected failure. Its message names the cause and what to do, and is shown without a stack trace.
 *
 * @example
 * ```js
 * try {
 *   await dubia.read(source);
 * } catch (error) {
 *   if (!(error instanceof Fault)) throw error;
 *   console.error(error.kind === 'remote' ? 'Try again later.' : error.message);
 * }
 * ```
 */
export class Fault extends Error {
  readonly kind: FaultKind;

  constructor(kind: FaultKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error as it passes between processes. Only a Fault has a kind. */
export interface SerializedError {
  error: string;
  kind?: FaultKind;
}

export const serializeError = (error: unknown): SerializedError => ({
  error: getErrorMessage(error),
  kind: error instanceof Fault ? error.kind : undefined,
});

/** The result of another process's reply. Throws the reply's error, as a Fault if it was one. */
export function unwrapReply<T>(reply: { result: T } | SerializedError): T {
  if ('result' in reply) return reply.result;
  throw reply.kind ? new Fault(reply.kind, reply.error) : new Error(reply.error);
}

/** Formats a schema's issues, each after its field's path. `rootName` stands for the empty path. */
export function formatIssues(
  { issues }: { issues: { path: PropertyKey[]; message: string }[] },
  rootName: string,
): string {
  return issues.map(({ path, message }) => `${path.join('.') || rootName}: ${message}`).join('; ');
}
