# Hosting platforms

- names: [supabase, heroku, fly, flyctl, railway, vercel, wrangler, firebase]
  code: resources.destroy
