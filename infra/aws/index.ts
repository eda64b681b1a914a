export type { SettingsInput as SignalboxSettings } from "../../shared/config/settings.ts";
export type { ScheduleProps, SignalboxProps } from "./props.ts";
export { Signalbox } from "./signalbox.ts";
