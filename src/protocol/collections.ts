/**
 * Maps and lists that cost little to refuse. A fault takes a kilobyte, and even when zod is told to stop at the first,
 * it goes on through a map, and through a list whose entries have the right type but fail a check.
 */
import * as z from "zod";
import { isValues } from "../base/tasks.ts";

/** Anything larger is cut off after its first faulty entry. */
const mostFullyChecked = 20;

type Like<Schema extends z.ZodType> = z.ZodType<z.output<Schema>, z.input<Schema>>;

export function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value): Like<z.ZodRecord<z.ZodString, Value>> {
  const cut = (input: unknown): unknown => {
    if (!isValues(input)) return input;
    // zod passes over this key, so a map that was cut down to it would be accepted as empty.
    const keys = Object.keys(input).filter((each) => each !== "__proto__");
    if (keys.length <= mostFullyChecked) return input;
    const faulty = keys.find((each) => !key.validate(each) || !value.validate(input[each]));
    return faulty === undefined ? input : { [faulty]: input[faulty] };
  };
  return z.preprocess(cut, z.record(key, value)) as Like<z.ZodRecord<z.ZodString, Value>>;
}

/** For entries that a few bytes can spoil, such as numbers with a range. */
export function listOf<Item extends z.ZodType>(item: Item, most = Number.MAX_SAFE_INTEGER): Like<z.ZodArray<Item>> {
  const cut = (input: unknown): unknown => {
    if (!Array.isArray(input) || input.length <= mostFullyChecked) return input;
    const faulty = input.findIndex((each) => !item.validate(each));
    return faulty < 0 ? input : input.slice(0, faulty + 1);
  };
  return z.preprocess(cut, z.array(item).max(most)) as Like<z.ZodArray<Item>>;
}
