#include "service/api/routes/skerry-api-devcontainer.h"

#include "base/skerry-json.h"
#include "sandboxes/devcontainer/skerry-devcontainer-offer.h"

static void
found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDevcontainerOffer) offer = skerry_devcontainer_offer_find_finish (result, &error);

  if (offer == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  const SkerryDevcontainer *accepted = skerry_sandbox_get_spec (request->sandbox)->environment->devcontainer;
  JsonObject *reply = json_object_new ();

  json_object_set_object_member (reply, "accepted", accepted != NULL ? skerry_devcontainer_to_json (accepted) : NULL);
  json_object_set_object_member (reply, "current",
                                 offer->current != NULL ? skerry_devcontainer_to_json (offer->current) : NULL);
  json_object_set_member (reply, "changed", skerry_json_strv ((const char *const *) offer->changed));
  json_object_set_string_member (reply, "problem", offer->problem);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

void
skerry_api_devcontainer (SkerryApiRequest *request)
{
  skerry_devcontainer_offer_find_async (request->sandbox, request->cancellable, found_cb, g_object_ref (request));
}
