/** A buffer's numbers, with the channels of an element side by side. */
export interface Numbers {
  values: ArrayLike<number>;
  /** Exact, where `values` has rounded a 64-bit integer. */
  text(index: number): string;
}

export interface Summary {
  /** Of the finite values. With none, `least` is the greater. */
  least: number;
  most: number;
  nans: number;
  infinities: number;
}

const plainTypes = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function decode(elementType: string, bytes: ArrayBuffer): Numbers {
  // Memory may end within a number.
  const length = Math.floor(bytes.byteLength / (Number(/\d+/.exec(elementType)) / 8));
  if (elementType.endsWith("int64")) {
    const exact = new (elementType === "int64" ? BigInt64Array : BigUint64Array)(bytes, 0, length);
    const values = new Float64Array(length).map((_, i) => Number(exact[i]));
    return { values, text: (index) => String(exact[index]) };
  }
  const values = elementType.endsWith("float16")
    ? widen(new Uint16Array(bytes, 0, length), elementType === "float16" ? 10 : 7)
    : new plainTypes[elementType as keyof typeof plainTypes](bytes, 0, length);
  const format = values instanceof Float32Array ? floatText : String;
  return { values, text: (index) => format(values[index] ?? NaN).replace("Infinity", "inf") };
}

/** For 16-bit floats, which differ in how many of their bits are the fraction. */
function widen(halves: Uint16Array, fractionBits: number): Float32Array {
  const top = 2 ** (15 - fractionBits) - 1;
  const table = new Float32Array(2 ** 16).map((_, bits) => {
    const sign = bits >> 15 ? -1 : 1;
    const exponent = (bits >> fractionBits) & top;
    const fraction = (bits / 2 ** fractionBits) % 1;
    if (exponent === top) return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - (top >> 1));
  });
  const values = new Float32Array(halves.length);
  for (let i = 0; i < values.length; ++i) values[i] = table[halves[i] ?? 0] ?? NaN;
  return values;
}

/** The shortest that reads back as the same float: 0.1, and not 0.10000000149. */
function floatText(value: number): string {
  for (let digits = 1; digits <= 9; ++digits) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

/** For a scale's labels. */
export function roughText(value: number): string {
  return String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(4)));
}

export function summarise(
  values: ArrayLike<number>,
  start = 0,
  step = 1,
  end = values.length,
): Summary {
  let [least, most, nans, infinities] = [Infinity, -Infinity, 0, 0];
  for (let i = start; i < end; i += step) {
    const value = values[i] ?? NaN;
    if (Number.isFinite(value)) {
      if (value < least) least = value;
      if (value > most) most = value;
    } else if (Number.isNaN(value)) {
      ++nans;
    } else {
      ++infinities;
    }
  }
  return { least, most, nans, infinities };
}

/** From 0 to 1. The halves keep the span of two huge doubles finite. */
export function shareOf(value: number, { least, most }: Pick<Summary, "least" | "most">): number {
  const span = most / 2 - least / 2;
  return span > 0 ? (value / 2 - least / 2) / span : 0.5;
}

/** The index of the first NaN or infinity in a range, or -1. */
export function findNonFinite(values: ArrayLike<number>, start: number, end: number): number {
  for (let i = start; i < end; ++i) if (!Number.isFinite(values[i])) return i;
  return -1;
}
