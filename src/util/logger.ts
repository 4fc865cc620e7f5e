import { pino } from 'pino';
import { redactUrls } from './redact.ts';
import { replaceControlCharacters } from './terminal-text.ts';

/** The log of a long-running process. */
export interface Logger {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
  /** For a lasting condition: logs the same message at most once a minute. */
  warnThrottled(message: string): void;
}

export interface LoggerOptions {
  logFormat: 'text' | 'json';
  logLevel: string;
}

const THROTTLE_MS = 60_000;

function formatAsText(jsonLine: string): string {
  const { msg, err } = JSON.parse(jsonLine);
  return `${replaceControlCharacters(err ? `${msg}\n${err.stack}` : msg)}\n`;
}

/** Logs to stderr, as JSON lines or as messages alone. The secrets in URLs are masked in every field. */
export function createLogger({ logFormat = 'text', logLevel = 'info' }: Partial<LoggerOptions>): Logger {
  const options = {
    level: logLevel,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  const logger = pino(options, {
    write: (jsonLine) =>
      void process.stderr.write(redactUrls(logFormat === 'json' ? jsonLine : formatAsText(jsonLine))),
  });
  const recentMessages = new Set<string>();
  return Object.assign(logger, {
    warnThrottled(message: string): void {
      if (recentMessages.has(message)) return;
      recentMessages.add(message);
      setTimeout(() => recentMessages.delete(message), THROTTLE_MS).unref();
      logger.warn(message);
    },
  });
}
