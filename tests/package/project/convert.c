#include <colwire/colwire.h>

#include <stdio.h>

int main(int argc, char** argv) {
  struct ArrowArrayStream rows;
  colwire_error error = {"usage: convert SOURCE TARGET"};
  if (argc == 3 && colwire_open(argv[1], NULL, &rows, &error) == COLWIRE_OK &&
      colwire_create(argv[2], NULL, &rows, NULL, &error) == COLWIRE_OK) {
    return 0;
  }
  fprintf(stderr, "%s\n", error.message);
  return 1;
}
