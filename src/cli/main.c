#include <ensue/context.h>
#include <stdio.h>

int main(void) { return printf("ensue %s\n", ensue_version()) < 0; }
