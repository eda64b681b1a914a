/** Descriptions of the stack's outputs. Commands look for these, since an output's key depends on the construct's id. */
export const URL_OUTPUT = "Signalbox URL";
export const NEXT_STEP_OUTPUT = "Run this next";
export const RESOURCES_OUTPUT = "Signalbox resources, for the signalbox command";
