#define STEP 1000
