/** Caches the result for the most recent key, for runs of calls with the same argument. */
export function memoizeLast<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  let cached: { key: Key; value: Value } | undefined;
  return (key) => {
    if (!cached || cached.key !== key) cached = { key, value: compute(key) };
    return cached.value;
  };
}
