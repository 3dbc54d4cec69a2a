/* netc's C API: compile a network function at run time, train it, and call it.
 *
 * Errors. A function that can fail returns a status, and netc_last_error() then has the whole message. A null
 * pointer, a wrong size or an unknown name is such an error. The library never prints, exits or throws.
 *
 * Ownership. What a function hands out through its last argument belongs to the caller, who frees it with the
 * matching function; after a failure it is null. Freeing null does nothing. Nothing that is passed in is kept after
 * the call returns. Strings are UTF-8 and end in a zero.
 *
 * Threads. Any thread may call any function. Calls on one model take turns; calls on different models run side by
 * side. A predictor is for one thread at a time, and never waits for a model. A result may be read by many threads.
 * Nothing may be freed while it is in use.
 */
#ifndef NETC_NETC_H
#define NETC_NETC_H

#include <stddef.h>
#include <stdint.h>

#define NETC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct netc_model netc_model;
typedef struct netc_predictor netc_predictor;
typedef struct netc_result netc_result;

typedef enum netc_status {
  NETC_OK,
  NETC_FAILED,  /* a fault in the model or the data, or a run that went wrong */
  NETC_MISUSED, /* a wrong argument or option */
  NETC_NO_MEMORY
} netc_status;

/* The message of this thread's last failure. It lasts until the thread's next call. */
NETC_API const char* netc_last_error(void);
NETC_API const char* netc_version(void);

/* ---- Arrays and options ---- */

typedef enum netc_type {
  NETC_FLOAT, /* of 2, 4 or 8 bytes */
  NETC_INT,   /* of 1, 2, 4 or 8 bytes */
  NETC_UNSIGNED,
  NETC_TEXT /* each element is a const char*, and null or "" for an empty cell */
} netc_type;

/* A view of someone else's elements. Data are [patterns, …], or [sequences, steps, …], or flat. NaN is an empty cell.
 */
typedef struct netc_array {
  const char* name;
  netc_type type;
  size_t element_size;
  const void* data;
  size_t rank;
  const int64_t* shape;
  const int64_t* strides; /* in bytes; null for row-major without gaps */
} netc_array;

/* A setting of a train block, such as {"epochs", "500"}, or one of a function's own options. */
typedef struct netc_option {
  const char* key;
  const char* value;
} netc_option;

/* ---- Results: named arrays of doubles or text, and the same as a report. All of it lasts until it is freed. ---- */

NETC_API const netc_array* netc_result_arrays(const netc_result* result, size_t* count);
/* Null if there is none of that name. */
NETC_API const netc_array* netc_result_find(const netc_result* result, const char* name);
/* For people, or what the function says. `size` may be null. */
NETC_API const char* netc_result_text(const netc_result* result, size_t* size);
/* One JSON object, as the command's --json prints it. */
NETC_API const char* netc_result_json(const netc_result* result);
NETC_API void netc_result_free(netc_result* result);

/* ---- Models ---- */

/* From source text, which can import no file. Each define replaces a top-level constant. */
NETC_API netc_status netc_compile(const char* source, const netc_option* defines, size_t count, netc_model** model);
/* From a .net file or a saved model. */
NETC_API netc_status netc_load(const char* path, const netc_option* defines, size_t count, netc_model** model);
/* From the bytes of a saved model. */
NETC_API netc_status netc_parse(const void* bytes, size_t size, netc_model** model);
/* Frees its code too, but for that which a predictor still uses. */
NETC_API void netc_model_free(netc_model* model);

/* Writes the file atomically. */
NETC_API netc_status netc_save(netc_model* model, const char* path);
/* The result's text is the bytes of that file. */
NETC_API netc_status netc_serialise(netc_model* model, netc_result** result);

/* Text arrays "inputs", "outputs" and "warnings"; for each input and output, "NAME.shape" and any "NAME.labels". */
NETC_API netc_status netc_describe(netc_model* model, netc_result** result);

/* A copy of each weight. Until it is trained or given weights, a model has those that it starts from. */
NETC_API netc_status netc_get_weights(netc_model* model, netc_result** result);
/* Replaces the weights of these names; after a failure, none. */
NETC_API netc_status netc_set_weights(netc_model* model, const netc_array* weights, size_t count);
/* From a safetensors file, with its labels and scaling figures. `take` is null, or patterns such as "code.*". */
NETC_API netc_status netc_load_weights(netc_model* model, const char* path, const char* take);
/* If a model from a .net file has no weights yet, takes those of a saved model that has this very network. */
NETC_API netc_status netc_load_trained(netc_model* model, const char* path);

/* ---- Calls on data ---- */

typedef struct netc_progress {
  size_t block, blocks; /* which train block, from 0 */
  const char* method;
  int64_t epoch, epochs; /* of this block: done, and at most */
  int epoch_ended;       /* if not, `part` of the next one is done */
  double part;
  double error, validation_error; /* per pattern; the second is NaN if there is none */
  double seconds;
} netc_progress;

typedef enum netc_channel {
  NETC_WARNING, /* a whole message */
  NETC_REPORT,  /* lines that say which data went where */
  NETC_TABLE    /* the next piece of netc_tabulate's table */
} netc_channel;

/* The processes that train one model together, with collectives such as MPI's. Each returns 0 if it fails. */
typedef struct netc_cluster {
  int rank, size;
  int cores; /* the most that `threads = auto` may take in this process; 0 for any */
  /* Replaces floats or doubles by their sums over the processes, with the same bits in each. */
  int (*sum)(void* context, void* elements, size_t count, size_t element_size);
  /* Fills `all` with each process's `size` bytes, by rank. */
  int (*gather)(void* context, const void* own, size_t size, void* all);
  void* context;
} netc_cluster;

/* Fails in every process, with the first one's message, if any gives one. A process that cannot get as far as
 * netc_train calls this with its message instead, so that the others do not wait for it. */
NETC_API netc_status netc_cluster_agree(const netc_cluster* cluster, const char* failure);

/* What each function below takes. Any part may be zero, and so may the pointer to it. Callbacks run in the caller's
 * thread and floating-point mode. They may read the model, cannot change it, and must not free it. */
typedef struct netc_call {
  const netc_array* data; /* by the names of inputs and outputs, or of columns; or else a file, by the option "data" */
  size_t data_count;
  const netc_array* vectors; /* for the products; one that is left out is 0 */
  size_t vector_count;
  const netc_option* options; /* they beat the model's train blocks */
  size_t option_count;
  /* After each epoch, and some times a second within a long one. Returning 0 cancels the run. */
  int (*on_progress)(void* context, const netc_progress* progress);
  /* Returning 0 makes the call fail. */
  int (*on_text)(void* context, netc_channel channel, const char* text, size_t size);
  void* context;
  /* For netc_train, which each process then calls alike, with all the data. Only the first writes files. */
  const netc_cluster* cluster;
} netc_call;

/* `result` may be null. All but the first two leave the weights alone. */
typedef netc_status netc_function(netc_model* model, const netc_call* call, netc_result** result);

/* Runs the train blocks. A failed run leaves the model as it was, and a cancelled one with the weights so far.
 * Gives "epochs", the text "stopped", "curve" [points, 3], netc_evaluate's figures unless it was cancelled, and after
 * lm "WEIGHT.standard_error". Options: "save" names a file to write, and with it come "checkpoint_every", "resume" and
 * "force"; "history" and "plot" name files for the curve; "chart" is the width of a text of it, in "colour" or not. */
NETC_API netc_function netc_train;
/* One update of gd, adam or rprop from all these data. Gives "error", per pattern, from before it. The method
 * remembers earlier steps for as long as only "rate" changes. With "carry", sequences go on from the last step's. */
NETC_API netc_function netc_step;

/* Each output, [patterns, …], in the data's units: a class as probabilities, a row that lacks an input as NaN. */
NETC_API netc_function netc_predict;
/* "error" per pattern, "patterns", and "NAME.rmse", "NAME.r2" or "NAME.accuracy" for each output. */
NETC_API netc_function netc_evaluate;
/* "error" and its derivative by each weight, both summed over the patterns. */
NETC_API netc_function netc_gradient;
/* "jacobian" [patterns, outputs, inputs], with both laid out as a predictor's. It looks within one time step. */
NETC_API netc_function netc_jacobian;
/* Forward mode: from vectors for inputs and weights, how each output moves. */
NETC_API netc_function netc_jvp;
/* Reverse mode: from vectors for outputs, what reaches each numeric input, and each weight over all patterns. */
NETC_API netc_function netc_vjp;
/* The Hessian of the summed error, times vectors for the weights. */
NETC_API netc_function netc_hvp;

/* Sends the outputs to on_text as CSV. Options: "output" lists other top-level values, with commas; "wrt" asks for
 * the error's derivative by one instead; "steps" runs each sequence on; "terminal" escapes control characters. */
NETC_API netc_function netc_tabulate;
/* Compares the modes of differentiation and finite differences. Gives the text array "faults", empty if all is well. */
NETC_API netc_function netc_check;
/* The weights, and the values that depend only on them; or as text a "stage" of the compiler, perhaps as "dot". */
NETC_API netc_function netc_show;
/* Writes the object file that "save" names, and a C header beside it. Options: "target", "cpu" and "with". */
NETC_API netc_function netc_build;

/* Cancels the model's run of netc_train, or else its next one. It does not wait, and a signal handler may call it. */
NETC_API void netc_cancel(netc_model* model);

/* Text arrays "keys", "values" and "meanings", for the settings. */
NETC_API netc_status netc_list_settings(netc_result** result);

/* ---- Predictors: one pattern at a time ---- */

/* It has its own copy of the model's present weights, and may outlive the model. */
NETC_API netc_status netc_predictor_create(netc_model* model, const netc_option* options, size_t count,
                                           netc_predictor** predictor);
NETC_API void netc_predictor_free(netc_predictor* predictor);
/* Takes the present weights of the model that it was made from, and keeps its state. It waits its turn on the model. */
NETC_API netc_status netc_predictor_refresh(netc_predictor* predictor, netc_model* model);

/* The rest never allocate, lock or call the system, and need little stack. The sizes are 0 for null. */
NETC_API size_t netc_predictor_inputs(const netc_predictor* predictor);
NETC_API size_t netc_predictor_outputs(const netc_predictor* predictor);
NETC_API size_t netc_predictor_state_size(const netc_predictor* predictor);

/* Inputs and outputs lie end to end in the order declared, in the data's units; they may share memory. A class goes
 * in as its index and comes out as probabilities. NaN is an empty cell. A recurrent model moves on by one step.
 * A wrong index, or a value that does not settle, fails with NaN outputs and the state as it was. */
NETC_API netc_status netc_predictor_run(netc_predictor* predictor, const float* inputs, size_t input_count,
                                        float* outputs, size_t output_count);
NETC_API netc_status netc_predictor_run_f64(netc_predictor* predictor, const double* inputs, size_t input_count,
                                            double* outputs, size_t output_count);

/* The state is what each `prev` will read, in the order written; if one has a start other than 0, a last element is 1
 * once the sequence has begun. Resetting makes it all zeros, which starts a new sequence. */
NETC_API netc_status netc_predictor_reset(netc_predictor* predictor);
NETC_API netc_status netc_predictor_get_state(const netc_predictor* predictor, double* state, size_t count);
NETC_API netc_status netc_predictor_set_state(netc_predictor* predictor, const double* state, size_t count);

#ifdef __cplusplus
}
#endif

#endif
