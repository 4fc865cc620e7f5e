// An export records which state of its page it shows, so that an import can merge against that state.

/** The final semicolon delimits the value from adjacent metadata text. */
export const formatVersionStamp = (version: string): string => `dubia-version=${version};`;

export const findVersionStamp = (metadata: string): string | undefined =>
  /dubia-version=([\da-z-]+);/.exec(metadata)?.[1];
