/* The commands for logging that .NET 8 and later take through their diagnostics socket. */
#ifndef RECORD_ATTACH_DOTNET_DIAGNOSTICS_H
#define RECORD_ATTACH_DOTNET_DIAGNOSTICS_H

#include "record/attach/way_in.h"

/* It starts its dump anew, and has listed its existing code there by the time that this returns. */
enum entry dotnet_start_logging(const struct running *process, struct error *error);
bool dotnet_stop_logging(const struct running *process, struct error *error);

#endif
