import { GrigriError, hasCode } from "../../../base/errors.ts";
import type { UserInfo } from "../../../protocol/access.ts";
import { bulk, type Facade, type Method, method, told } from "../facade.ts";
import { entities, flag, list, struct, text, untag } from "../params.ts";
import { time } from "../shapes.ts";

function userInfo({ name, displayName, access, disabled, since, lastLogin }: UserInfo): object {
  const times = { "date-created": time(since), "last-connection": lastLogin === null ? undefined : time(lastLogin) };
  return { result: { username: name, "display-name": displayName, access, disabled, "created-by": "", ...times } };
}

function secretKey(user: string, key: string): object {
  return { tag: `user-${user}`, "secret-key": Buffer.from(key).toString("base64") };
}

function forEachUser(operation: "remove-user" | "enable-user" | "disable-user"): Method {
  return bulk(entities, "entities", (visit, { tag }) => visit.call(operation, { user: untag("user", tag) }).then(told));
}

export const userManager: Facade = {
  versions: [3],
  on: "controller",
  methods: {
    AddUser: bulk(
      struct({ users: list(struct({ username: text, "display-name": text, password: text })) }),
      "users",
      async (visit, { username: user, "display-name": displayName, password }) => {
        const { key } = await visit.call("add-user", { user, displayName });
        if (!password) return secretKey(user, key);
        // A password that is refused leaves no user behind.
        await visit.call("set-password", { user, password }).catch(async (error) => {
          await visit.call("remove-user", { user });
          throw error;
        });
        return { tag: `user-${user}` };
      },
    ),

    UserInfo: method(
      struct({ entities: list(struct({ tag: text })), "include-disabled": flag }),
      async (visit, { entities, "include-disabled": withDisabled }, { each }) => {
        if (entities.length === 0) {
          const users = await visit.call("users", {});
          return { results: users.filter(({ disabled }) => withDisabled || !disabled).map(userInfo) };
        }
        // python-libjuju knows a missing user by these very words.
        const hidden = (error: unknown): never => {
          throw hasCode(error, "not-found", "forbidden") ? new GrigriError("forbidden", "permission denied") : error;
        };
        const show = ({ tag }: { tag: string }): Promise<object> =>
          visit.call("show-user", { user: untag("user", tag) }).then(userInfo, hidden);
        return { results: await each(entities, show) };
      },
    ),

    SetPassword: bulk(struct({ changes: list(struct({ tag: text, password: text })) }), "changes", (visit, change) =>
      visit.call("set-password", { user: untag("user", change.tag), password: change.password }).then(() => ({})),
    ),

    ResetPassword: bulk(entities, "entities", async (visit, { tag }) => {
      const user = untag("user", tag);
      return secretKey(user, (await visit.call("reset-password", { user })).key);
    }),

    RemoveUser: forEachUser("remove-user"),
    EnableUser: forEachUser("enable-user"),
    DisableUser: forEachUser("disable-user"),
  },
};
