/** What a host that a user gave us has beyond any other machine. */

/** Holds the mark. It is apart from the controller's and the agent's folders, which an installation empties. */
export const claimFolder = "/var/lib/grigri-host";
export const removalScript = "/usr/sbin/remove-grigri-services";
