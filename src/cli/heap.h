// Settings of the C library's allocator, which a program may choose but a library may not.
#pragma once

void cli_tune_heap(void);
