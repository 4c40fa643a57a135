/** Where Juju's clients come. This alone is loaded before one does. */
const model = String.raw`/model/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})`;

export const socketPath = new RegExp(String.raw`^(?:/api|${model}/(api|log))(?:\?|$)`);
export const uploadPath = new RegExp(String.raw`^${model}/(?:charms|applications/([^/?]+)/resources/([^/?]+))(?:\?|$)`);
