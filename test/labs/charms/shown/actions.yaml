echo:
  description: <script>alert(2)</script> comes back.
  params:
    text: { type: string, description: <b>Any</b> text. }
    times: { type: integer, default: 1 }
  required: [text]
