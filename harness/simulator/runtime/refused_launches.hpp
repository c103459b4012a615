/// @file
/// Tells a program that handles a refused launch from one that overlooks it or gives up.
///
/// The refusal is reported at once, as an error. The program has handled it if it reads the error
/// and then either launches that kernel after all, or ends without ever putting the error into
/// words. That is reported as `invalid-launch.handled`, at the same place.
#pragma once

namespace kata::sim::runtime {

/// Of the current call. `is_returned` if the program gets the error as that call's value.
void note_refused_launch(const void* stub, bool is_returned);
void note_accepted_launch(const void* stub);
void note_error_read();
void note_error_worded();

}  // namespace kata::sim::runtime
